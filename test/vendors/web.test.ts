// The web page in a phone's browser, with the real Claude Code in its TUI.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { card, field, pair, press, receipt, sees } from '../browser/visit.js';
import { openBrowser } from '../support/browser.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { startWeb } from '../support/web.js';
import { createWorld } from '../support/world.js';
import { claudeRig } from './rigs/claude.js';
import { installVendor } from './rigs/rig.js';

const { tools, requests } = claudeRig;
const TEAM = `[work]\nharness = "claude"\nargs = ${JSON.stringify(claudeRig.argv('headed'))}\ncheck = "grep rounded price"\n`;

test("a task is added, and Claude Code's edit allowed, its question answered and its work landed", async () => {
  const world = createWorld();
  const git = await makeRepository(world);
  await commitFile(world, git, world.project, 'price', 'exact price\n');
  await commitFile(world, git, world.project, 'nexus.toml', TEAM);
  const model = await installVendor(world, claudeRig);
  const options = ['Up', 'To even'].map((label) => ({ label, description: `Halves go ${label.toLowerCase()}.` }));
  model.when(
    'round it',
    ...requests!.edit!('price', 'exact price', 'rounded price').map((call) => ({ call })),
    { call: requests!.question!('Which way?', options) },
    { call: tools.nexus('task_submit', { summary: 'It is **rounded** once.' }) },
  );
  const browser = await openBrowser();
  onTestFinished(() => browser.close());
  const page = await pair(browser, (await startWeb(world)).link);

  await page.getByRole('link', { name: 'Add a task' }).tap();
  await field(page).fill('Round prices\nround it');
  await press(page, 'Add the task');

  const edit = card(page, '+rounded price');
  await sees(edit, '-exact price');
  const { mode, worktree } = await world.show('t_1');
  const price = () => readFileSync(join(worktree!.path, 'price'), 'utf8');
  expect([mode, price()]).toEqual(['headed', 'exact price\n']);
  await press(edit, 'Allow');
  await receipt(page, 'Allowed.');
  await expect.poll(price).toBe('rounded price\n');

  await card(page, 'Which way?').getByRole('radio', { name: 'To even' }).tap();
  await press(page, 'Answer');
  await expect.poll(() => model.everSaw('"Which way?"="To even"')).toBe(true);

  await page.getByRole('link', { name: 'Review', exact: true }).tap();
  await sees(page, '+rounded price');
  await sees(page, 'The check passed');
  await press(page, 'Land…');
  await press(page, /^Land \w{7} on main$/);
  await receipt(page, 't_1 has landed on main');
  expect(await git(world.project, 'show', 'main:price')).toBe('rounded price');
});
