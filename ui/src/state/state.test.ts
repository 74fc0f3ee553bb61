import { describe, expect, test } from "vitest";
import type { Change, Item, Snapshot } from "../generated/protocol";
import { asHotkey, caps, combination } from "./keys";
import { reduce } from "./reducer";

const request: Item = { id: 1, body: { type: "request", text: "hello" } };
const reply = (text: string): Item => ({
  id: 2,
  body: { type: "reply", text, reasoning: "", streaming: true, usage: null },
});
const start = { sequence: 4, items: [request] } as Snapshot;
const fold = (first: number, ...changes: Change[]) =>
  changes.map((change, index) => ({ sequence: first + index, change })).reduce(reduce, start);

describe("the reducer", () => {
  test("streams a reply into its item and leaves the others untouched", () => {
    const { items } = fold(
      5,
      { type: "item", item: reply("a") },
      { type: "delta", item: 2, text: "b", reasoning: "" },
    );
    expect(items).toEqual([request, reply("ab")]);
    expect(items[0]).toBe(request);
  });

  test("replaces an item that comes again", () => {
    expect(fold(5, { type: "item", item: reply("a") }, { type: "item", item: reply("z") }).items).toEqual([
      request,
      reply("z"),
    ]);
  });

  test("ignores events that the snapshot already includes", () => {
    expect(fold(4, { type: "item", item: reply("a") })).toBe(start);
  });
});

describe("keys", () => {
  const press = (key: string, code: string, held: Partial<KeyboardEvent> = {}) => ({
    key,
    code,
    ctrlKey: false,
    metaKey: false,
    altKey: false,
    shiftKey: false,
    ...held,
  });

  test("mod is Command on macOS and Control elsewhere", () => {
    expect(combination(press("k", "KeyK", { metaKey: true }), true)).toBe("mod+k");
    expect(combination(press("k", "KeyK", { ctrlKey: true }), true)).toBe("other+k");
    expect(caps("mod+shift+c", true)).toEqual(["⌘", "⇧", "C"]);
    expect(caps("CmdOrCtrl+Shift+Space", false)).toEqual(["Ctrl", "Shift", "Space"]);
  });

  test("shortcuts work on a layout without Latin letters", () => {
    expect(combination(press("л", "KeyK", { ctrlKey: true }), false)).toBe("mod+k");
  });

  test("a hotkey needs a modifier and a real key", () => {
    expect(asHotkey(press(" ", "Space", { ctrlKey: true, altKey: true }), false)).toBe("CmdOrCtrl+Alt+Space");
    expect(asHotkey(press("A", "KeyA", { shiftKey: true }), false)).toBeNull();
    expect(asHotkey(press("Control", "ControlLeft", { ctrlKey: true }), false)).toBeNull();
  });
});
