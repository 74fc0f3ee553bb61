# Runs the command, once the state is restored. PowerShell has no exit status of its own, so it is
# 0 if the last statement succeeded, else that of the last program, else 1.
$__belay_errors = $null
$__belay_tree = [Management.Automation.Language.Parser]::ParseInput($__belay_command, [ref]$null, [ref]$__belay_errors)
if ($__belay_errors) {
    $Host.UI.WriteErrorLine($__belay_errors[0].ToString())
    exit 1
}

# The success of the last statement can be read only from inside the same block. The text is known
# to be complete, so a statement after a blank line cannot become part of it.
$__belay_succeeded = $true
$global:LASTEXITCODE = 0
if ($__belay_tree.EndBlock.Unnamed) { $__belay_command += "`n`n`$__belay_succeeded = `$?" }

# Inside a `try`, an error that ends one statement would end the whole command. So it is this event
# that reports the state after `exit`, `throw` or Ctrl+C.
$null = $ExecutionContext.Events.SubscribeEvent($null, $null, 'PowerShell.Exiting', $null, { & $__belay_report }, $true, $false)
. ([scriptblock]::Create($__belay_command)) | Out-Default
try { & $__belay_report } catch { }

if ($__belay_succeeded) { exit 0 }
if ($LASTEXITCODE) { exit $LASTEXITCODE }
exit 1
