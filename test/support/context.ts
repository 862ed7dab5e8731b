/** A context that prints nothing. */
export function quietContext() {
  const ignore = () => {};
  return { report: { info: ignore, warn: ignore, debug: ignore, progress: ignore } };
}
