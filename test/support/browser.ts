// The real Chromium: the one in CHROMIUM, or else on PATH.
import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core';
import which from 'which';

export const PHONE = {
  viewport: { width: 360, height: 740 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
} satisfies BrowserContextOptions;

export const DESKTOP = { viewport: { width: 1280, height: 800 } } satisfies BrowserContextOptions;

/** Playwright gives it a scratch profile, and turns its background networking off. */
export function openBrowser(...args: string[]): Promise<Browser> {
  return chromium.launch(launchOptions(...args));
}

export function launchOptions(...args: string[]) {
  const names = [process.env.CHROMIUM || [], 'chromium', 'chromium-browser'].flat();
  const [executablePath] = names.flatMap((name) => which.sync(name, { nothrow: true }) ?? []);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM.');
  return { executablePath, args: ['--disable-quic', '--no-proxy-server', ...args] };
}
