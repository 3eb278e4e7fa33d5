// `visit` fails each of these if the page runs a script, breaks its policy or asks another origin.
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { HUMAN } from '../../src/protocol/names.js';
import { shell, submit } from '../e2e/tasks/desk.js';
import { permission, saying, Site } from './site.js';
import { button, card, go, heading, press, sees, turns } from './visit.js';

const site = new Site();

/** Nothing listens there. */
const ELSEWHERE = 'http://127.0.0.1:9';
const LINE = `<img src=${ELSEWHERE}/a onerror=alert(1)> \u202eevil\u2066`;
const TEXT = [
  LINE,
  `<script>alert(2)</script><iframe src="${ELSEWHERE}"></iframe><style>*{display:none}</style><svg onload=alert(3)>`,
  `<a href="javascript:alert(4)">raw</a> <form action="${ELSEWHERE}"><base href="${ELSEWHERE}">`,
  '[a](javascript:alert(5)) [b](JaVa&#x53;cript:alert(6)) [c](data:text/html,x) [d](data:image/png;base64,AA) <vbscript:x>',
  `[e](#pair=1) [f](/api/agents) [g](//127.0.0.1:9) [h](file:///nothing) ![remote](${ELSEWHERE}/b.png) [safe](${ELSEWHERE}/c)`,
  'unbroken'.repeat(30),
].join('\n\n');
const DEEP = `${'>'.repeat(3000)} quoted\n\n${'*a **a '.repeat(1500)}deepest${' a** a*'.repeat(1500)}`;

/** Each place is marked, to show that it was drawn. */
const line = (place: string) => `${place} ${LINE}`;
const text = (place: string) => `${place} ${TEXT}`;

async function expectOnlyText(page: Page, places: string[]) {
  for (const place of places) await page.getByText(`${place} <img src=`).first().waitFor({ state: 'attached' });
  await page.evaluate('document.querySelectorAll("details").forEach((each) => (each.open = true))');
  const made = 'script, iframe, style, form, base, object, embed, img:not([src^="/icon."]), [onerror], [onload]';
  expect(await page.locator('body').locator(made).count()).toBe(0);
  const links = await page.evaluate<string[]>(
    '[...document.links].map((link) => [link.getAttribute("href"), link.target, link.rel].join(" "))',
  );
  expect(links.filter((link) => !/^#(|add|(agent|task)=\S+) {2}$/.test(link))).toSatisfy((foreign: string[]) =>
    foreign.every((link) => link === `${ELSEWHERE}/c _blank noopener noreferrer`),
  );
  expect(await page.evaluate<string>('document.body.textContent')).not.toMatch(/.{0,40}[\u202a-\u202e\u2066-\u2069]/);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
}

test('in turns, requests, failures and mail', async () => {
  const diff = { type: 'diff', path: line('path'), oldText: line('old'), newText: text('new') };
  const output = { type: 'content', content: { type: 'text', text: text('output') } };
  const tool = { sessionUpdate: 'tool_call', status: 'completed' };
  const choice = { type: 'string', description: line('question'), enum: [line('option'), 'Other'] };
  await site.start('ann');
  const program = await site.world.client({ NEXUS_TOKEN: (await site.nexus.register('bot')).token });
  await program.send(HUMAN, text('mail'));
  await program.send(HUMAN, DEEP);
  const frames = site.frames(
    saying(text('said')),
    { ...tool, toolCallId: '1', kind: 'other', title: line('tool'), content: [output] },
    { ...tool, toolCallId: '2', kind: 'edit', title: 'Edit', content: [diff] },
    saying(DEEP),
    { sessionUpdate: 'plan', entries: [{ content: line('step') }] },
    permission({ title: 'Run', kind: 'execute', rawInput: { command: text('command') } }),
    permission({ title: 'Edit', kind: 'edit', content: [diff] }),
    permission({ title: line('title') }),
    permission({ title: 'Ready?', kind: 'switch_mode', rawInput: { plan: text('plan') } }),
    {
      method: 'elicitation/create',
      mode: 'form',
      message: '',
      requestedSchema: { type: 'object', properties: { choice } },
    },
  );
  await program.send('ann', `${text('input')} ${frames}`);
  await site.start('bea', `[[fail -32603 ${line('failure')}]]`);
  const page = await site.open();
  const asked = ['command', 'title', 'path', 'old', 'new', 'plan', 'question', 'option'];

  await card(page, 'question <img').waitFor();
  while (await button(page, /^Read all/).count())
    await button(page, /^Read all/)
      .first()
      .tap();
  await sees(page, 'deepest');
  await expectOnlyText(page, [...asked, 'mail', 'failure']);
  expect(await card(page, 'mail <img').getByRole('link', { name: 'safe' }).getAttribute('href')).toBe(`${ELSEWHERE}/c`);

  await go(page, 'agent=ann');
  await sees(turns(page), 'deepest');
  await page.getByRole('radio', { name: 'option <img' }).tap();
  await expectOnlyText(page, [...asked, 'input', 'said', 'tool', 'output', 'step']);
  await press(page, 'Answer');
  await expectOnlyText(page, ['your answer: option']);

  await go(page, `agent=${encodeURIComponent(line('name'))}`);
  await expectOnlyText(page, ['name']);
});

test("in a task's title, text, summary, file names, diff and check", async () => {
  const note = site.world.write('hostile', text('content'));
  const name = site.world.write('name', 'file <img src=x onerror=alert(7)>\u202e');
  const work = shell(`cp ${note} "$(cat ${name})"; echo checked "$(cat ${note})" > note`);
  await site.addTask(`${line('title')}\n${text('given')}\n${work} ${submit(text('summary'))}`);
  const page = await site.open();
  const review = page.getByRole('link', { name: 'Review', exact: true });
  await review.waitFor();
  await expectOnlyText(page, ['title', 'summary']);

  await review.tap();

  await heading(page, 'title <img').waitFor();
  await expectOnlyText(page, ['given', 'summary', 'file', '+content', 'checked content']);
});
