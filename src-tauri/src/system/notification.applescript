on run argv
	display notification (item 2 of argv) with title "Belay" subtitle (item 1 of argv)
end run
