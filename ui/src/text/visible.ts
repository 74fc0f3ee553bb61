// Spells out the characters that could hide or reorder text, so that what is read is what is there.

const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
/** Emoji and several scripts need the joiners, which can mislead only in a command. */
const HIDDEN_IN_PROSE = /(?![\n\t\r\u200c]|\u200d)[\p{Cc}\p{Cf}]/gu;

const spell = (character: string) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;

export const visible = (text: string) => text.replace(HIDDEN, spell);
export const visibleProse = (text: string) => text.replace(HIDDEN_IN_PROSE, spell);
