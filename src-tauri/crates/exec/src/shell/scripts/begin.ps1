# Runs before the state is restored, on PowerShell 7 and Windows PowerShell 5.1.

# 5.1 would talk to other programs in the OEM code page, and pipe ASCII to them.
$OutputEncoding = [Text.UTF8Encoding]::new($false)
if ($env:OS -eq 'Windows_NT') {
    [Console]::InputEncoding = $OutputEncoding
    [Console]::OutputEncoding = $OutputEncoding
}

# What a fresh shell has needs no carrying over.
$__belay_items = $ExecutionContext.InvokeProvider.ChildItem
$__belay_fresh = @{}
if ($__belay_channel) {
    foreach ($__belay_item in $__belay_items.Get('Variable:\', $false)) {
        $__belay_fresh["variable $($__belay_item.Name)"] = $true
    }
    foreach ($__belay_item in 'LASTEXITCODE', 'Matches', 'foreach', 'switch', '_', 'PSItem', 'this') {
        $__belay_fresh["variable $__belay_item"] = $true
    }
    foreach ($__belay_item in $__belay_items.Get([string[]]('Function:\', 'Alias:\'), $false, $true, $true)) {
        $__belay_fresh["$($__belay_item.CommandType) $($__belay_item.Name)"] = $__belay_item.Definition
    }
}

# Writes the shell's state as records of three NUL-ended fields.
$__belay_report = {
    if (-not $__belay_channel) { return }
    Set-StrictMode -Off
    $__belay_out = [Collections.Generic.List[string]]::new()
    $__belay_out.AddRange([string[]]('begin', 'belay', '', 'folder', ''))
    $__belay_out.Add($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)
    foreach ($__belay_item in [Environment]::GetEnvironmentVariables().GetEnumerator()) {
        $__belay_out.AddRange([string[]]('export', $__belay_item.Key, $__belay_item.Value))
    }
    foreach ($__belay_item in $__belay_items.Get('Variable:\', $false)) {
        $__belay_name = $__belay_item.Name
        if ($__belay_name -like '__belay*' -or $__belay_fresh["variable $__belay_name"]) { continue }
        if ($__belay_item.Value -is [string] -and $__belay_item.Value.IndexOf([char]0) -lt 0) {
            $__belay_out.AddRange([string[]]('text', $__belay_name, $__belay_item.Value))
        } elseif ($null -ne $__belay_item.Value) {
            $__belay_xml = [Management.Automation.PSSerializer]::Serialize($__belay_item.Value)
            if ($__belay_xml.Length -lt 2MB) {
                $__belay_out.AddRange([string[]]('object', $__belay_name, $__belay_xml))
            }
        }
    }
    foreach ($__belay_item in $__belay_items.Get([string[]]('Function:\', 'Alias:\'), $false, $true, $true)) {
        $__belay_name = $__belay_item.Name
        $__belay_text = $__belay_item.Definition
        # A module loads itself again when one of its commands is named.
        if ($__belay_item.ModuleName -or $__belay_fresh["$($__belay_item.CommandType) $__belay_name"] -ceq $__belay_text) { continue }
        if ($__belay_item.CommandType -eq 'Alias') {
            $__belay_out.AddRange([string[]]('alias', $__belay_name, $__belay_text))
        } else {
            $__belay_out.AddRange([string[]]('function', $__belay_name, "{$__belay_text}"))
        }
    }
    $__belay_out.AddRange([string[]]('end', 'belay', '', ''))

    $__belay_bytes = [Text.Encoding]::UTF8.GetBytes($__belay_out -join [char]0)
    if ($__belay_channel -match '^\d+$') {
        $__belay_handle = [Microsoft.Win32.SafeHandles.SafeFileHandle]::new([IntPtr][int]$__belay_channel, $false)
        $__belay_stream = [IO.FileStream]::new($__belay_handle, [IO.FileAccess]::Write)
    } else {
        $__belay_stream = [IO.File]::Open($__belay_channel, 'Open', 'Write', 'ReadWrite, Delete')
    }
    $__belay_stream.Write($__belay_bytes, 0, $__belay_bytes.Length)
    $__belay_stream.Dispose()
    $global:__belay_channel = $null
}
