// Every screen and state, in light and dark, on a phone and on a desktop.
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { doing, shell, submit } from '../e2e/tasks/desk.js';
import { DESKTOP, PHONE } from '../support/browser.js';
import { hold } from '../support/stand-in/install.js';
import { mail, permission, saying, Site } from './site.js';
import { button, card, field, go, heading, press, receipt, sees, turns, untilLink, visit } from './visit.js';

const site = new Site();

const LONG = `/srv/${'a-long-name-without-a-space/'.repeat(6)}`;
const MARKDOWN = `# Found\n\nSee [the docs](http://127.0.0.1:9/) and \`${LONG}\`.\n\n1. One\n2. Two\n\n> Quoted
\n| a | b | c | d | e | f |\n| - | - | - | - | - | - |\n${'| somewhat-wide '.repeat(6)}|\n\n\`\`\`\n${LONG}\n\`\`\``;

/** Only colours differ between the schemes, so the dark one gets only the default rules on colour. */
const RULES = {
  light: { resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } },
  dark: { resultTypes: ['violations'], runOnly: ['color-contrast', 'link-in-text-block'] },
};
const SIDEWAYS = `[...document.querySelectorAll('html, body, main')].some((each) => each.scrollWidth > each.clientWidth)`;

async function audit(page: Page, state: string) {
  // The page's policy allows no script tag.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const { viewport } of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      const options = JSON.stringify({ ...RULES[colorScheme], preload: false });
      const faults = await page.evaluate<string[]>(`(async () => {
        for (const each of document.getAnimations()) if (each.effect.getComputedTiming().endTime < Infinity) each.finish();
        const { violations } = await axe.run(${options});
        return violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary].join(' ')));
      })()`);
      expect.soft(faults, `${state}, ${colorScheme}, ${viewport.width} px`).toEqual([]);
    }
    expect.soft(await page.evaluate(SIDEWAYS), `${state} scrolls sideways at ${viewport.width} px`).toBe(false);
  }
}

test('pairing, nothing to do, and a new task', async () => {
  const page = await visit(site.browser, `${site.web.origin}/#pair=wrong`);
  await sees(page.getByRole('alert'), /./);
  await audit(page, 'a refused code');
  await page.goto(await site.web.newLink());
  await sees(page, 'Nothing needs you.');
  await audit(page, 'nothing to do');
  await go(page, 'add');
  await page.getByRole('radio').waitFor();
  await field(page).fill(LONG);
  await audit(page, 'a new task');
  await go(page, 'task=t_9');
  await sees(page, /no task/i);
  await audit(page, 'an unknown task');
});

test('tasks, in review and stuck', async () => {
  await site.addTask(
    `Move ${LONG}\n${shell(`mkdir test; echo ${LONG} > test/a; echo Fine. > note`)} ${submit('**Done.**')}`,
  );
  await site.addTask(doing('Break it', 'touch red'));
  const page = await site.open();
  await site.nexus.waitTasks(['t_1', 't_2']);
  await go(page, 'task=t_2');
  await button(page, 'Retry').waitFor();
  await audit(page, 'a stuck task');

  await go(page, 'task=t_1');
  await sees(page, '+Fine.');
  await page.getByText('The check’s output').tap();
  await press(page, 'Land…');
  await audit(page, 'a task about to land');
  await press(page, 'Cancel');
  await press(page, 'Comment');
  await audit(page, 'a comment');
});

test('all that can need a person, an agent, receipts, and a lost connection', async () => {
  const diff = { type: 'diff', path: LONG, oldText: 'one\ntwo\n', newText: `one\n${LONG}\n` };
  const asks = site.frames(
    saying(MARKDOWN),
    permission({ title: 'Run', kind: 'execute', rawInput: { command: `rm -r ${LONG}` } }),
    permission({ title: 'Edit', kind: 'edit', content: [diff] }),
    permission({ title: 'Ready?', kind: 'switch_mode', rawInput: { plan: 'Step.\n'.repeat(40) } }),
  );
  await Promise.all([
    site.start('ann', `[[plan]] [[edit price]] [[shell false]] ${mail(MARKDOWN)} ${asks}`),
    site.start(`bea-${'long'.repeat(6)}`, '[[question]]'),
    site.start('cy', '[[fail]]'),
    site.start('dee', hold(site.world).directive),
  ]);
  const page = await site.open();
  for (const text of ['Which store?', 'has a plan', 'The provider is down', 'Found']) await card(page, text).waitFor();
  await page.getByRole('radio', { name: 'Redis' }).tap();
  await press(card(page, 'rm -r'), 'Deny…');
  await press(card(page, 'Found'), 'Reply');
  await press(card(page, 'The provider is down'), 'Retry');
  await receipt(page, 'cy is resumed');
  await audit(page, 'what needs a person');

  await go(page, 'agent=ann');
  await sees(turns(page), 'Quoted');
  await page.evaluate('document.querySelectorAll("details").forEach((each) => (each.open = true))');
  await audit(page, 'an agent that waits');

  await go(page, 'agent=dee');
  await heading(page, 'dee').waitFor();
  const error = { code: 'not_possible', message: `Refused at ${LONG}` };
  await page.route('**/api/reply', (route) => route.fulfill({ status: 409, json: { error } }));
  await field(page).fill('Go on.');
  await press(page, 'Send');
  await receipt(page, 'Refused at');
  await site.web.stop();
  await untilLink(page, 'Stale');
  await audit(page, 'a busy agent, a refusal and a lost connection');
});
