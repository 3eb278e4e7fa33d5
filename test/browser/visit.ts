// A browser on the page, as a person has it. Things are found by role and name, so that the look is free to change.
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { PHONE } from '../support/browser.js';

/** It only ends a hung step, and does so before the test's own limit, to say which. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** A new browser profile for the current test. */
export async function openTab(browser: Browser, device: BrowserContextOptions = PHONE) {
  const context = await browser.newContext(device);
  context.setDefaultTimeout(PATIENCE_MS);
  onTestFinished(() => context.close());
  return context.newPage();
}

/** Opens a link. The test fails if the page ever throws, breaks its policy, opens a dialog or asks another origin. */
export async function visit(browser: Browser, link: string, device?: BrowserContextOptions) {
  const page = await openTab(browser, device);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(`threw ${error.message}`));
  page.on('dialog', (dialog) => (faults.push(`opened a dialog: ${dialog.message()}`), void dialog.dismiss()));
  page.context().on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(link).origin) faults.push(`asked for ${request.url()}`);
  });
  await page.exposeFunction('noteViolation', (directive: string) => faults.push(`broke ${directive}`));
  await page.addInitScript('addEventListener("securitypolicyviolation", (e) => noteViolation(e.violatedDirective))');
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(await page.locator('body').ariaSnapshot());
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

/** The same with a pairing link, until the page is live. */
export async function pair(browser: Browser, link: string, device?: BrowserContextOptions) {
  const page = await visit(browser, link, device);
  await untilLink(page, 'Live');
  return page;
}

export const untilLink = (page: Page, word: 'Live' | 'Stale') =>
  page.getByRole('banner').getByText(word, { exact: true }).waitFor();

type Name = string | RegExp;

export const button = (within: Page | Locator, name: Name) => within.getByRole('button', { name, exact: true });
export const field = (within: Page | Locator, name?: Name) => within.getByRole('textbox', { name });
export const heading = (page: Page, name: Name) => page.getByRole('heading', { level: 1, name });
export const card = (page: Page, hasText: Name) => page.getByRole('article').filter({ hasText });
export const turns = (page: Page) => page.getByRole('region', { name: 'Its last turns' });

export const sees = (within: Page | Locator, text: Name) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

export const receipt = (page: Page, text: Name) => sees(page.getByRole('status'), text);
export const gone = (locator: Locator) => locator.waitFor({ state: 'detached' });

/** Moves within the page, as a link does. */
export const go = (page: Page, fragment: string) => page.goto(new URL(`/#${fragment}`, page.url()).href);

/**
 * Taps until the page has taken it. A button goes deaf whenever the content moves, which may be between Playwright's
 * look and its tap. A person would tap again too.
 */
export async function press(within: Page | Locator, name: Name) {
  const target = button(within, name);
  const page = target.page();
  const listen = `void (window.wasHeard = new Promise((resolve) => addEventListener('click', ({ target }) => {
    resolve(target.closest('button:not([aria-disabled=true])') !== null);
  }, { capture: true, once: true })))`;
  do {
    await page.evaluate(listen);
    await target.tap();
  } while (!(await page.evaluate<boolean>('window.wasHeard')));
}

/** The names of the actions that the page posts from now on. */
export function postsOf(page: Page) {
  const posts: string[] = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url().split('/').at(-1)!));
  return posts;
}
