# Reads a JSON list of commands and, running none, prints each one's errors and constant strings.
[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$results = foreach ($command in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($command, [ref]$null, [ref]$errors)
    $strings = $tree.FindAll({ $args[0] -is [Management.Automation.Language.StringConstantExpressionAst] }, $true)
    @{ errors = @($errors | ForEach-Object Message); strings = @($strings | ForEach-Object Value) }
}
ConvertTo-Json -Depth 4 -Compress @($results)
