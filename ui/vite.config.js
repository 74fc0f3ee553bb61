import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "safari16",
    // The content security policy admits no data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: { input: ["index.html", "popup.html"] },
  },
});
