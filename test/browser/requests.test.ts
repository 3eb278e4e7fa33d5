import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DESKTOP } from '../support/browser.js';
import { hold } from '../support/stand-in/install.js';
import { mail, Site } from './site.js';
import { button, card, field, go, gone, postsOf, press, receipt, sees, turns } from './visit.js';

const site = new Site();
const isThere = (name: string) => existsSync(join(site.world.project, name));

test('a command is allowed, and the next one denied with a reason', async () => {
  const page = await site.open();
  await sees(page, 'Nothing needs you.');
  await site.start('ann', '[[guarded touch wanted]] [[guarded touch unwanted]]');

  await press(card(page, 'touch wanted'), 'Allow');
  await receipt(page, 'Allowed. ann has your answer.');
  await press(card(page, 'touch unwanted'), 'Deny…');
  await field(page, 'Why?').fill('Not on a Friday.');
  await press(page, 'Deny');

  await receipt(page, 'Denied. ann has your answer');
  await expect.poll(() => site.timesHeard('Not on a Friday.')).toBe(1);
  expect([site.approvals('ann'), isThere('wanted'), isThere('unwanted')]).toEqual([[true, false], true, false]);
  await sees(page, 'Nothing needs you.');
});

test('a long plan cannot be allowed until all of it is shown', async () => {
  await site.start('bea', '[[propose 40]]');
  const page = await site.open();
  const plan = card(page, 'Step 1.');
  await plan.waitFor();
  expect(await button(plan, 'Allow').count()).toBe(0);

  await press(plan, /^Read all/);
  await sees(plan, 'Step 40.');
  await press(plan, 'Allow');

  await expect.poll(() => site.approvals('bea')).toEqual([true]);
});

test('several questions are answered together, by choices or in own words', async () => {
  await site.start('cy', '[[question]] [[question]]');
  const page = await site.open();
  await go(page, 'agent=cy');
  await page.getByRole('radio', { name: 'Redis' }).tap();
  await page.getByRole('radio', { name: 'Postgres' }).tap();
  for (const name of ['lint', 'unit', 'e2e', 'unit']) await page.getByRole('checkbox', { name }).tap();
  await press(page, 'Answer');
  await receipt(page, 'cy has your answer: Postgres, lint, e2e');

  // The second request starts blank.
  await page.getByRole('radio', { name: 'Postgres', checked: false }).tap();
  await field(page.getByRole('group', { name: 'Which store?' })).fill('SQLite, or 1 file');
  await page.getByRole('checkbox', { name: 'unit' }).tap();
  await press(page, 'Answer');

  await sees(turns(page), '{"store":"Postgres","checks":["lint","e2e"]}');
  await sees(turns(page), '"SQLite, or 1 file"');
  expect(await turns(page).innerText()).toContain('"checks":["unit"]');
});

test('a double tap acts once, and misses the request that takes the place of the first', async () => {
  await site.start('dee', '[[guarded touch first]] [[guarded touch later]]');
  const page = await site.open();
  await page.clock.install();
  await page.reload();
  const posts = postsOf(page);
  const allow = button(page, 'Allow');
  await allow.tap({ trial: true });
  const { x, y, width, height } = (await allow.boundingBox())!;
  const point = [x + width / 2, y + height / 2] as const;
  // With the page's clock stopped, the taps fall within one double tap however slow this machine is.
  const now = Date.now();
  await page.clock.setFixedTime(now);
  await page.clock.pauseAt(now);
  const shows = async (text: string) => (await page.clock.runFor(1), card(page, text).count());

  await Promise.all([page.touchscreen.tap(...point), page.touchscreen.tap(...point)]);
  await expect.poll(() => shows('touch later')).toBe(1);
  await page.clock.runFor(200);
  const under = await page.evaluate<string>(`document.elementFromPoint(${point.join()}).textContent`);
  await page.touchscreen.tap(...point);
  await page.clock.resume();

  expect(under).toBe('Allow');
  await press(page, 'Deny…');
  await press(page, 'Deny');
  await expect.poll(() => site.approvals('dee')).toEqual([true, false]);
  expect([posts, isThere('first'), isThere('later')]).toEqual([['allow', 'deny'], true, false]);
});

test('a request is allowed by keyboard alone, and the focus is not lost', async () => {
  await site.start('eve', '[[guarded true]]');
  const page = await site.open(DESKTOP);
  const focused = () => page.evaluate<string>('document.activeElement.tagName + document.activeElement.textContent');
  await page.getByRole('button', { name: 'Allow', disabled: false }).waitFor();

  for (let tabs = 0; tabs < 8 && (await focused()) !== 'BUTTONAllow'; tabs++) await page.keyboard.press('Tab');
  expect(await page.evaluate('getComputedStyle(document.activeElement).outlineStyle')).not.toBe('none');
  await page.keyboard.press('Enter');

  await expect.poll(() => site.approvals('eve')).toEqual([true]);
  await expect.poll(focused).toMatch(/^H1Needs you/);
});

test('mail is answered, or marked as read', async () => {
  await site.start('fay', `${mail('Is **Friday** fine?')} ${mail('The build is green.')}`);
  const page = await site.open();
  const asking = card(page, 'Is Friday fine?');
  await sees(asking.getByRole('strong'), 'Friday');

  await press(card(page, 'The build is green.'), 'Mark as read');
  await gone(card(page, 'The build is green.'));
  await press(asking, 'Reply');
  await field(asking).fill('Monday is better.');
  await press(asking, 'Send');

  await receipt(page, 'it reached fay');
  await gone(asking);
  expect([site.timesHeard('Monday is better.'), await site.nexus.unread()]).toEqual([1, []]);
});

test('a turn is interrupted from its agent, which is found in the list', async () => {
  await site.start('gus', hold(site.world).directive);
  const page = await site.open();
  await page.getByRole('link', { name: /^gus busy/ }).tap();

  await press(page, 'Interrupt');

  await receipt(page, 'The turn of gus has ended.');
  await sees(turns(page), 'The turn was interrupted.');
  expect((await site.nexus.show('gus')).lastTurn).toMatchObject({ outcome: 'interrupted' });
});

test('a failed turn is retried', async () => {
  await site.start('hal', '[[say Trying.]] [[fail]]');
  const page = await site.open();

  await press(card(page, 'The provider is down'), 'Retry');

  await receipt(page, 'hal is resumed, and gets 1 message again.');
  await expect.poll(async () => (await site.nexus.show('hal')).lastTurn?.turn).toBe(2);
  expect(site.timesHeard('Trying.')).toBe(2);
});
