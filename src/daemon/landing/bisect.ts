/**
 * How many links of a chain can go, when each was built on the one before. The whole is tried first. The answer is
 * always a link that passed, and the one after it is one that failed.
 */
export async function greenPrefix(length: number, passes: (index: number) => Promise<boolean>): Promise<number> {
  if (length === 0 || (await passes(length - 1))) return length;
  let [green, red] = [0, length];
  while (red - green > 1) {
    const middle = Math.floor((green + red) / 2);
    if (await passes(middle - 1)) green = middle;
    else red = middle;
  }
  return green;
}
