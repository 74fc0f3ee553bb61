# The line with each alias replaced by the command that it stands for.
function global:Expand-BelayAlias([string] $Line) {
    $tokens = $null
    $null = [Management.Automation.Language.Parser]::ParseInput($Line, [ref] $tokens, [ref] $null)
    [array]::Reverse($tokens)
    foreach ($token in $tokens | Where-Object { $_.TokenFlags -band 'CommandName' }) {
        $alias = Get-Alias -Name ([WildcardPattern]::Escape($token.Text)) -ErrorAction Ignore
        if ($alias -and $alias.Definition -match '^[\w.:/\\-]+$') {
            $Line = $Line.Remove($token.Extent.StartOffset, $token.Text.Length).Insert($token.Extent.StartOffset, $alias.Definition)
        }
    }
    $Line
}

if (Get-Module PSReadLine) {
    Set-PSReadLineKeyHandler -Chord Enter -BriefDescription BelayGuard -ScriptBlock {
        $line = Get-BelayLine
        if ($line -and (Invoke-BelayInformed 'widget guard powershell' @{ BELAY_LINE = Expand-BelayAlias $line }).Status -eq 126) {
            [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt($null, [Console]::CursorTop)
        } else {
            [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
        }
    }
}
