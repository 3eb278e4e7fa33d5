// The page leaves nothing out, and claims no more than it knows.
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { HUMAN } from '../../src/protocol/names.js';
import { doing } from '../e2e/tasks/desk.js';
import { Site } from './site.js';
import { button, card, go, gone, postsOf, press, receipt, sees, untilLink } from './visit.js';

const site = new Site();
const reconnect = (page: Page) => page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
const program = async (name: string) => site.world.client({ NEXUS_TOKEN: (await site.nexus.register(name)).token });

test('it says that nothing needs you only while it is live and has no note', async () => {
  const page = await site.open();
  await sees(page, 'Nothing needs you.');
  await page.route('**/api/events?*', () => undefined);
  await reconnect(page);
  await sees(page, 'Connecting');
  expect(await page.getByText('Nothing needs you.').count()).toBe(0);

  await page.unrouteAll();
  await page.reload();
  await site.start('ann', '[[fail]]');
  await press(page, 'Mark as seen');
  await gone(card(page, 'ann'));
  await page.getByText('note from Nexus').waitFor();
  expect(await page.getByText('Nothing needs you.').count()).toBe(0);
  await press(page, 'Mark as read');
  await sees(page, 'Nothing needs you.');
});

test('Markdown drops no word, puts none out of sight, and makes no flood of cells', async () => {
  const row = (cells: number, cell: string) => `${`|${cell}`.repeat(cells)}|\n`;
  const texts = [
    '|a|\n|-|\n|b|secret|',
    '```js secret\nx\n```',
    '[a](http://127.0.0.1:9 "secret")',
    '![a](b "secret")',
    `${'>'.repeat(24)} secret`,
    `${'>'.repeat(120)} secret`,
    `${row(250, 'a')}${row(250, '-')}${'x\n'.repeat(250)}\nsecret`,
  ];
  const [bot, page] = [await program('bot'), await site.open()];
  const ids = [];
  for (const text of texts) ids.push((await bot.send(HUMAN, text)).id);
  await expect.poll(() => card(page, 'bot').count()).toBe(texts.length);

  const shown = await page.evaluate(`[...document.querySelectorAll('article > :nth-child(2)')].map((body) =>
    body.textContent.includes('secret') && body.scrollWidth <= body.clientWidth && body.querySelectorAll('*').length < 1000)`);

  await site.nexus.markRead(ids);
  expect(shown).toEqual(texts.map(() => true));
});

test('a long line is laid out in steps, and a file behind the cut is named', async () => {
  const { id } = await site.addTask(doing('Pack it', 'seq 700000 | tr "\\n" " " > a.min; echo last > z.sh'));
  await site.nexus.waitTasks();
  const page = await site.open();
  await go(page, `task=${id}`);

  await sees(page, 'too long to show whole. Not shown: z.sh');
  const length = async () => (await page.getByRole('main').innerText()).length;
  expect(await length()).toBeLessThan(60_000);
  await button(page, /^Read on/).dispatchEvent('click');
  await expect.poll(length).toBeGreaterThan(60_000);
});

test('a refusal after a lost answer does not pass for a failure', async () => {
  await site.start('bea', '[[ask Once]]');
  const page = await site.open();
  // Another key stands for a server that has restarted, and so forgotten the first try.
  await page.route(
    '**/api/allow',
    async (route) => {
      await route.fetch({ headers: { ...route.request().headers(), 'idempotency-key': 'forgotten' } });
      await route.abort('connectionreset');
    },
    { times: 1 },
  );

  await press(card(page, 'Once'), 'Allow');

  await receipt(page, 'An earlier try got no answer, and may have arrived.');
  expect(site.approvals('bea')).toEqual([true]);
});

test('a tap that was aimed at a receipt or at a stale page allows nothing', async () => {
  await site.start('cy', '[[ask First]] [[ask Second]]');
  const page = await site.open();
  await press(card(page, 'First'), 'Allow');
  const allow = button(card(page, 'Second'), 'Allow');
  const posts = postsOf(page);
  await page.clock.install();
  // With the page's clock stopped, a tap comes at once however slow this machine is.
  const tapRightAfter = async (change: () => Promise<unknown>) => {
    await allow.tap({ trial: true });
    await page.clock.pauseAt((await page.evaluate<number>('Date.now()')) + 2000);
    await change();
    // Without a count it would be a key's, which goes by the focus.
    await allow.dispatchEvent('click', { detail: 1 });
    await page.clock.resume();
  };

  await tapRightAfter(() => button(page, 'Hide this receipt').dispatchEvent('click'));
  await tapRightAfter(async () => {
    await page.route('**/api/events?*', (route) => route.abort());
    await reconnect(page);
    await untilLink(page, 'Stale');
    await page.unrouteAll();
    await reconnect(page);
    await untilLink(page, 'Live');
  });

  await press(page, 'Deny…');
  await press(page, 'Deny');
  await expect.poll(() => site.approvals('cy')).toEqual([true, false]);
  expect(posts).toEqual(['deny']);
});
