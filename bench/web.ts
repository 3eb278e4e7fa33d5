// How soon the web page is of use with 200 agents, from a cold cache.
import type { Browser } from 'playwright-core';
import { HUMAN } from '../src/protocol/names.js';
import { openBrowser, PHONE } from '../test/support/browser.js';
import { serveWeb } from '../test/support/web.js';
import { count, median, printMarkdown, round } from './measure.js';
import type { Tool } from './tool.js';

const [AGENTS, REQUESTS, MAIL] = [200, 5, 10];
const perSecond = (megabits: number) => (megabits * 1e6) / 8;

const SETTINGS = {
  'Loopback, full speed': { slowdown: 1, latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  '4G, CPU 4x slower': { slowdown: 4, latency: 60, downloadThroughput: perSecond(9), uploadThroughput: perSecond(1.5) },
};

/** Notes the time since the navigation began, once the frame that has every card and row is drawn. */
const WATCH = `window.drawn = new Promise((resolve) => new MutationObserver((_, observer) => {
  const count = (selector) => document.querySelectorAll(selector).length;
  if (count('article') < ${REQUESTS + MAIL} || count('li > a[href^="#agent="]') < ${AGENTS}) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }))`;

export async function web([tool]: Tool[]) {
  const rounds = count('BENCH_ROUNDS', 9, 1);
  await fill(tool!);
  const server = await serveWeb(tool!.world);
  const { token } = await server.pair();
  const browser = await openBrowser();
  const loads = Object.entries(SETTINGS).map(([name, setting]) => ({ name, setting, ms: [] as number[] }));
  let bytes = { page: 0, data: 0 };
  try {
    for (let at = -1; at < rounds; at++) {
      for (const { setting, ms } of loads) {
        const load = await openCold(browser, server.origin, token, setting);
        if (at >= 0) ms.push(load.ms);
        bytes = load.bytes;
      }
    }
  } finally {
    await browser.close();
  }
  printMarkdown(
    `Until ${REQUESTS + MAIL} cards and ${AGENTS} agents are drawn, over ${rounds} rounds in Chromium ${browser.version()}`,
    ['Link and CPU', 'Median, ms', 'Worst, ms'],
    loads.map(({ name, ms }) => [name, round(median(ms), 0), round(Math.max(...ms), 0)]),
  );
  printMarkdown(
    'Bytes on the wire',
    ["The page's files, with headers", 'The first frame of data'],
    [[bytes.page, bytes.data]],
  );
}

async function fill(tool: Tool) {
  const nexus = await tool.api();
  for (let at = 0; at < REQUESTS; at++) {
    await nexus.launch({ name: `asker-${at}`, harness: 'stand-in' });
    await nexus.send(`asker-${at}`, '[[guarded npm install --save-dev vitest]]');
    await nexus.wait(`asker-${at}`, { until: 'waiting' });
  }
  for (let at = REQUESTS; at < AGENTS; at++) {
    const { token } = await nexus.register(`program-${at}`);
    if (at >= REQUESTS + MAIL) continue;
    const program = await tool.world.client({ NEXUS_TOKEN: token });
    await program.send(HUMAN, 'The **nightly** run has ended.\n\n- 412 tests passed\n- `cart.test.ts` was slow');
  }
}

/** In a profile that has only the token. */
async function openCold(
  browser: Browser,
  origin: string,
  token: string,
  setting: (typeof SETTINGS)['4G, CPU 4x slower'],
) {
  const { slowdown, ...link } = setting;
  const page = await browser.newPage(PHONE);
  await page.addInitScript(`localStorage.token = ${JSON.stringify(token)}; ${WATCH}`);
  const devtools = await page.context().newCDPSession(page);
  const bytes = { page: 0, data: 0 };
  const streams = new Set<string>();
  devtools.on(
    'Network.requestWillBeSent',
    ({ requestId, request }) => request.url.includes('/api/') && streams.add(requestId),
  );
  devtools.on('Network.loadingFinished', ({ encodedDataLength }) => (bytes.page += encodedDataLength));
  devtools.on(
    'Network.dataReceived',
    ({ requestId, dataLength }) => streams.has(requestId) && (bytes.data += dataLength),
  );
  await devtools.send('Network.enable');
  await devtools.send('Network.emulateNetworkConditions', { offline: false, ...link });
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: slowdown });
  await page.goto(origin);
  const ms = await page.evaluate<number>('drawn');
  await page.close();
  return { ms, bytes };
}
