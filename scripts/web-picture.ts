// Makes docs/web.png from a real run on scripted models, and the page's icon.png from its icon.svg.
// Build first, then: sh scripts/offline.sh npx tsx scripts/web-picture.ts
import { readFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { openBrowser, PHONE } from '../test/support/browser.js';
import { serveWeb } from '../test/support/web.js';
import { World } from '../test/support/world.js';
import type { ScriptedModel } from '../test/vendors/models/scripted-model.js';
import { installLastingVendor } from '../test/vendors/rigs/rig.js';
import { leaveForLunch } from './screenshot/lunch.js';
import { RIGS, type Harness } from './screenshot/scene.js';

const STATIC = 'src/web/page/static';
const SCREENS = [
  { fragment: '', shows: 'Where shall carts be kept?', colorScheme: 'light' },
  { fragment: '#task=t_1', shows: 'Math.round(net', colorScheme: 'dark' },
  { fragment: '#agent=cy', shows: 'one run in ten', colorScheme: 'light' },
] as const;
const FRAMES = `body { display: flex; gap: 28px; width: max-content; margin: 0; padding: 8px }
img { width: 360px; border: 1px solid #8886; border-radius: 24px }`;

async function drawScreens(browser: Browser, origin: string, link: string): Promise<void> {
  const page = await browser.newPage(PHONE);
  await page.goto(link);
  await page.getByText('Live', { exact: true }).waitFor();
  const images = [];
  for (const { fragment, shows, colorScheme } of SCREENS) {
    await page.emulateMedia({ colorScheme });
    await page.goto(`${origin}/${fragment}`);
    await page.getByRole('main').getByText(shows).first().waitFor();
    const picture = await page.screenshot({ animations: 'disabled' });
    images.push(`<img src="data:image/png;base64,${picture.toString('base64')}">`);
  }
  const sheet = await browser.newPage({ deviceScaleFactor: 1.5 });
  await sheet.setContent(`<!doctype html><style>${FRAMES}</style>${images.join('')}`);
  await sheet.locator('body').screenshot({ path: 'docs/web.png', omitBackground: true });
}

/** A home screen rounds the corners itself. */
async function drawIcon(browser: Browser): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 512, height: 512 } });
  const square = readFileSync(`${STATIC}/icon.svg`, 'utf8').replace(/ rx="\d+"/, '');
  await page.setContent(`<!doctype html><style>body { margin: 0 }</style>${square}`);
  await page.screenshot({ path: `${STATIC}/icon.png` });
}

const world = new World();
Object.assign(world, { project: world.directory('home/shop') });
const models = {} as Record<Harness, ScriptedModel>;
const browser = await openBrowser();
try {
  await drawIcon(browser);
  for (const rig of Object.values(RIGS)) models[rig.harness as Harness] = await installLastingVendor(world, rig);
  await leaveForLunch(world, await world.client(), models);
  const { origin, link } = await serveWeb(world);
  await drawScreens(browser, origin, link);
} finally {
  await browser.close();
  for (const model of Object.values(models)) model.close();
  await world.close();
}
