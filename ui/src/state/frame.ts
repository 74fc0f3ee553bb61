// The moment from which work no longer delays the window's first paint.

/** A window that is minimised or covered gets no frames, so a timer stands in for them. */
const PATIENCE = 500;

export const firstFrame = new Promise<void>((drawn) => {
  // The popup loads out of sight.
  if (document.body.classList.contains("popup")) drawn();
  requestAnimationFrame(() => setTimeout(drawn));
  setTimeout(drawn, PATIENCE);
});
