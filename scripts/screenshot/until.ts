import { setTimeout as delay } from 'node:timers/promises';

const PATIENCE_MS = 90_000;

/** Waits until a screen shows all of these, and returns it. */
export async function untilShown(read: () => Promise<string>, patterns: RegExp[]): Promise<string> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const screen = await read();
    const missing = patterns.find((pattern) => !pattern.test(screen));
    if (missing === undefined) return screen;
    if (Date.now() > deadline) throw new Error(`The screen does not show ${missing}:\n${screen}`);
    await delay(250);
  }
}
