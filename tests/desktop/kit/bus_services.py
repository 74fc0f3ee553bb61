"""Stands in for a desktop's notification server and GlobalShortcuts portal.

Each call is appended to the file named on the command line. The extra method `Press` plays the
user pressing the shortcut.
"""

import sys

from gi.repository import Gio, GLib

PORTAL = "/org/freedesktop/portal/desktop"
SHORTCUTS = "org.freedesktop.portal.GlobalShortcuts"
INTERFACES = f"""
<node>
  <interface name="org.freedesktop.Notifications">
    <method name="Notify">
      <arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/>
      <arg type="as"/><arg type="a{{sv}}"/><arg type="i"/><arg type="u" direction="out"/>
    </method>
  </interface>
  <interface name="{SHORTCUTS}">
    <method name="CreateSession"><arg type="a{{sv}}"/><arg type="o" direction="out"/></method>
    <method name="BindShortcuts">
      <arg type="o"/><arg type="a(sa{{sv}})"/><arg type="s"/><arg type="a{{sv}}"/>
      <arg type="o" direction="out"/>
    </method>
    <method name="Press"/>
  </interface>
</node>"""

sessions = {}
bound = []


def handle(kind, sender, token):
    return f"{PORTAL}/{kind}/{sender[1:].replace('.', '_')}/{token}"


def respond(bus, sender, call, options, results):
    request = handle("request", sender, options["handle_token"])
    call.return_value(GLib.Variant("(o)", (request,)))
    response = GLib.Variant("(ua{sv})", (0, results))
    bus.emit_signal(sender, request, "org.freedesktop.portal.Request", "Response", response)


def serve(bus, sender, _path, _interface, method, parameters, call):
    arguments = parameters.unpack()
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        print(method, arguments, file=log)
    if method == "Notify":
        call.return_value(GLib.Variant("(u)", (1,)))
    elif method == "CreateSession":
        session = handle("session", sender, arguments[0]["session_handle_token"])
        sessions[session] = sender
        respond(bus, sender, call, arguments[0], {"session_handle": GLib.Variant("s", session)})
    elif method == "BindShortcuts":
        session, [(name, _)], _, options = arguments
        bound.append((sessions[session], session, name))
        granted = [(name, {"trigger_description": GLib.Variant("s", "Super+B")})]
        respond(bus, sender, call, options, {"shortcuts": GLib.Variant("a(sa{sv})", granted)})
    else:
        for owner, session, name in bound:
            press = GLib.Variant("(osta{sv})", (session, name, 0, {}))
            bus.emit_signal(owner, PORTAL, SHORTCUTS, "Activated", press)
        call.return_value(None)


def main():
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    notifications, shortcuts = Gio.DBusNodeInfo.new_for_xml(INTERFACES).interfaces
    bus.register_object("/org/freedesktop/Notifications", notifications, serve)
    bus.register_object(PORTAL, shortcuts, serve)
    daemon = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
    for name in ("org.freedesktop.Notifications", "org.freedesktop.portal.Desktop"):
        bus.call_sync(*daemon, "RequestName", GLib.Variant("(su)", (name, 0)), None, 0, -1, None)
    print("ready", flush=True)
    GLib.MainLoop().run()


main()
