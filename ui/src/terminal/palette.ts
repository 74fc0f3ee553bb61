// The terminal's colours. The backgrounds equal `--sunken` in the tokens.

import type { ITheme } from "@xterm/xterm";

export const palette: Record<"light" | "dark", ITheme> = {
  light: {
    background: "#f7f7f9", foreground: "#1b1b22", cursor: "#4f4fd8", selectionBackground: "#cfd0fa",
    black: "#1b1b22", red: "#bb2529", green: "#14713f", yellow: "#8a5300", blue: "#3450d0", magenta: "#a32b7d", cyan: "#0b6a80", white: "#c9c9d3",
    brightBlack: "#636372", brightRed: "#cf3237", brightGreen: "#1a7f48", brightYellow: "#996000", brightBlue: "#4f4fd8", brightMagenta: "#b5378d", brightCyan: "#0e7790", brightWhite: "#ffffff",
  },
  dark: {
    background: "#101014", foreground: "#dcdce4", cursor: "#a0a2ff", selectionBackground: "#3a3a78",
    black: "#27272f", red: "#ff8b8b", green: "#62d394", yellow: "#f0b85a", blue: "#8fa5ff", magenta: "#ee9bd2", cyan: "#74cde3", white: "#dcdce4",
    brightBlack: "#9494a3", brightRed: "#ffa8a8", brightGreen: "#8fe3b3", brightYellow: "#f7d08c", brightBlue: "#b2c0ff", brightMagenta: "#f5bce2", brightCyan: "#a1e0ef", brightWhite: "#ffffff",
  },
};
