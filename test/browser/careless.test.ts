import { expect, test } from 'vitest';
import { doing } from '../e2e/tasks/desk.js';
import { Site } from './site.js';
import { button, card, field, go, heading, press, receipt, sees } from './visit.js';

const site = new Site();

test('a reason outlasts its request, the focus its button, and a screen the name in its link', async () => {
  await site.start('ann', '[[guarded true]]');
  const page = await site.open();
  await go(page, 'agent=ann');
  await press(page, 'Deny…');
  await button(page, 'Cancel').press('Enter');
  await expect.poll(() => page.evaluate('document.activeElement.tagName')).toBe('ARTICLE');

  await press(page, 'Deny…');
  await field(page, 'Why?').fill('Not on a Fri');
  await site.world.nexus('approve', 'ann');
  await receipt(page, 'ann no longer asks, so this was not sent: Not on a Fri');

  await site.world.nexus('rename', 'ann', 'bea');
  await field(page, 'Write to bea').waitFor();
  await heading(page, 'bea').waitFor();
});

test('no file hides behind a long one, and a landing that is held is called so', async () => {
  await site.addTask(doing('Count', 'seq 5000 > a; seq 5000 > b; echo last > note'));
  const page = await site.open();
  await card(page, 'Count').getByRole('link', { name: 'Review' }).tap();
  await page.getByText('note', { exact: true }).tap();
  await sees(page, '+last');

  site.world.write(`${site.world.project}/note`, 'My own.');
  await press(page, 'Land…');
  await press(page, /^Land \w+ on main/);
  await receipt(page, 't_1 is held. Landing would overwrite your own note');
  expect(await site.git('ls-tree', 'main', 'a')).toBe('');
});
