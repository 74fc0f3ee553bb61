if (Get-Module PSReadLine) {
    Set-PSReadLineKeyHandler -Chord Enter -BriefDescription BelayGuard -ScriptBlock {
        $line = Get-BelayLine
        if ($line -and (Invoke-BelayInformed 'widget guard powershell' @{ BELAY_LINE = $line }).Status -eq 126) {
            [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt($null, [Console]::CursorTop)
        } else {
            [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
        }
    }
}
