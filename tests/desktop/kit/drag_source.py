"""Stands in for a file manager: a window from which the files on the command line can be dragged."""

import pathlib
import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

uris = [pathlib.Path(name).as_uri() for name in sys.argv[1:]]
handle = Gtk.EventBox()
handle.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
handle.drag_source_add_uri_targets()
handle.connect("drag-data-get", lambda _widget, _context, data, *_: data.set_uris(uris))
window = Gtk.Window(title="Files", default_width=160, default_height=120)
window.add(handle)
window.show_all()
Gtk.main()
