# Parses scripts and never runs them, on PowerShell 7 and Windows PowerShell 5.1.
#
# Each input line is a script in UTF-8, with backslash, CR and LF written as \\, \r and \n. The answer
# is a line for every node, parents first, and then an empty line:
#     depth kind start end form value
# Offsets count UTF-16 units. A script that does not parse gives one node of the kind Error.

$ErrorActionPreference = 'Stop'
$utf8 = [Text.UTF8Encoding]::new($false)
$reader = [IO.StreamReader]::new([Console]::OpenStandardInput(), $utf8, $false)
$writer = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), $utf8)
$everything = [Func[Management.Automation.Language.Ast, bool]] { $true }

# The parser loads the modules and assemblies that `using` and `configuration` statements name. With
# one letter changed they are commands that nobody knows, and every offset stays as it was.
$loaders = [regex]::new(
    '(?=using|configuration)(?<=(?:^|[\r\n]|[^\w\s\-\\/$.:''"])\s*)(usin|configuratio).(?![\w\-.\\/])',
    'IgnoreCase, CultureInvariant')

# Only this form of a string, "{0}\logs", tells a variable from an escaped dollar sign.
$template = [Management.Automation.Language.ExpandableStringExpressionAst].GetProperty(
    'FormatExpression', [Reflection.BindingFlags]'Instance, Public, NonPublic')

function Write-Node($depth, $kind, $extent, $form, [string]$value) {
    $value = $value.Replace('\', '\\').Replace("`r", '\r').Replace("`n", '\n')
    $writer.Write("$depth $kind $($extent.StartOffset) $($extent.EndOffset) $form $value`n")
}

function Write-Tree($root) {
    $depths = [Collections.Generic.Dictionary[object, int]]::new()
    foreach ($node in $root.FindAll($everything, $true)) {
        $depth = 0
        $parent = $node.Parent
        while ($null -ne $parent -and -not $depths.ContainsKey($parent)) { $parent = $parent.Parent }
        if ($null -ne $parent) { $depth = $depths[$parent] + 1 }
        $depths[$node] = $depth

        $kind = $node.GetType().Name -replace '(Expression|Statement)?Ast$'
        $form = '-'
        $value = ''
        switch ($node.GetType().Name) {
            'StringConstantExpressionAst' { $form = $node.StringConstantType; $value = $node.Value }
            'ExpandableStringExpressionAst' {
                $form = $node.StringConstantType
                if ($template) { $value = $template.GetValue($node) } else { $form = 'Unknown' }
            }
            'ConstantExpressionAst' { $value = $node.Value }
            'VariableExpressionAst' {
                if ($node.Splatted) { $form = 'Splatted' }
                $value = $node.VariablePath.UserPath
            }
            'CommandAst' { $form = $node.InvocationOperator }
            'CommandExpressionAst' { $kind = 'Expression' }
            'CommandParameterAst' { $value = $node.ParameterName }
            'BinaryExpressionAst' { $form = $node.Operator }
            'AssignmentStatementAst' { $form = $node.Operator }
            'UnaryExpressionAst' { $form = $node.TokenKind }
            'MemberExpressionAst' { if ($node.Static) { $form = 'Static' } }
            'InvokeMemberExpressionAst' { if ($node.Static) { $form = 'Static' } }
            'TypeExpressionAst' { $value = $node.TypeName.FullName }
            'TypeConstraintAst' { $value = $node.TypeName.FullName }
            'AttributeAst' { $value = $node.TypeName.FullName }
            'FileRedirectionAst' { if ($node.Append) { $form = 'Append' } }
            'FunctionDefinitionAst' { $value = $node.Name }
            'SwitchStatementAst' { if ("$($node.Flags)" -match 'File') { $form = 'File' } }
            'PipelineAst' { if ($node.Background) { $form = 'Background' } }
            'PipelineChainAst' { if ($node.Background) { $form = 'Background' } }
            'ScriptBlockExpressionAst' { $kind = 'Block' }
            'ScriptBlockAst' { if ($node.ScriptRequirements) { $form = 'Requires' } }
        }
        Write-Node $depth $kind $node.Extent $form $value
    }
}

while ($null -ne ($line = $reader.ReadLine())) {
    $script = $loaders.Replace([regex]::Unescape($line), '${1}q')
    $errors = $null
    $root = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
    if ($errors) {
        Write-Node 0 'Error' $errors[0].Extent '-' $errors[0].Message
    } else {
        Write-Tree $root
    }
    $writer.Write("`n")
    $writer.Flush()
}
