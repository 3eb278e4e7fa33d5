import { expect, test } from 'vitest';
import { split, SUBCOMMANDS } from '../../../src/harnesses/opencode/argv.js';
import type { Stored } from '../../../src/harnesses/opencode/sighting/identify.js';
import { sightTui } from '../../../src/harnesses/opencode/sighting/tui.js';

const STARTED = Date.now() - 60_000;
const LONG = 'A title that is much too long for the terminal';
const SAID: Record<string, string[]> = {
  parent: ['Where is the login?', 'It is in **auth.ts**, at the very top.'],
  branch: ['Where is the login?', 'It is in **auth.ts**, at the very top.', 'Now move it', 'Moved it to login.ts.'],
  alone: ['Hello there', 'Hello.'],
};
const TITLES: Record<string, string> = { parent: LONG, branch: `${LONG} (fork #1)`, alone: 'Greeting' };
const SHARED = { title: `OC | ${LONG.slice(0, 37)}…` };
const OPENING = ['  ┃  Where is the login?', '     It is in auth.ts, at', '     the very top.'];
const ALL = [...OPENING, '  ┃  Now move it', '     Moved it to login.ts.'];

/** A TUI that shows these rows above its prompt, with a sidebar at their right. */
function sight(
  rows: string[],
  {
    title = 'OpenCode',
    typed = [''],
    footer = '',
    argv = ['opencode'],
    env = {},
    busy = new Map<string, number>(),
  } = {},
) {
  const box = ['', ...typed, '', 'Build · usual'].map((text) => `  ┃  ${text}`);
  const lines = [...rows, '', ...box, `  ╹${'▀'.repeat(57)}`, footer].map((row) => `${row.padEnd(64)}Sidebar`);
  const screen = { lines, cursor: { row: rows.length + 2, column: 5 } };
  const all = Object.entries(TITLES).map(([id, title]): Stored => ({
    id,
    title,
    directory: '/p',
    busySince: busy.get(id),
  }));
  const store = {
    list: () => Promise.resolve(all),
    texts: (ids: string[]) => Promise.resolve(ids.map((id) => SAID[id]!)),
  };
  const suspect = { pid: 0, argv, cwd: '/p', env, startedAt: STARTED, family: [], screen, title };
  return sightTui(suspect, {
    split,
    subcommands: SUBCOMMANDS,
    runsTurns: () => true,
    withStore: (_, use) => use(store),
  });
}

const UNSURE = { doubt: expect.stringContaining('/rename') as string };
const HOME = { typed: ['Ask anything… "Fix a TODO"'] };
const ALONE = { title: 'OC | Greeting' };

test.for([
  ['a title of its own', sight([], ALONE), { conversation: 'alone', cwd: '/p', busyWith: undefined }],
  ['a shared title, and words of its own', sight(ALL, SHARED), { conversation: 'branch' }],
  ['no title, and words of its own', sight(ALL), { conversation: 'branch' }],
  ['only words that a branch has too', sight(OPENING, SHARED), UNSURE],
  ['a conversation that is scrolled up', sight(ALL.slice(0, -1), SHARED), UNSURE],
  ['a title that none has', sight(ALL, { title: 'OC | Look (@explore subagent)' }), UNSURE],
  ['the title of an earlier run', sight([], { ...ALONE, env: { OPENCODE_DISABLE_TERMINAL_TITLE: '1' } }), UNSURE],
  ['the home screen after /new', sight([], { ...HOME, argv: ['opencode', '-s', 'alone'] }), { conversation: null }],
  ['a draft', sight([], { ...ALONE, typed: ['half a'] }), { busyWith: 'a draft or a dialog' }],
  ['a draft after a blank line', sight([], { ...ALONE, typed: ['', 'more'] }), { busyWith: 'a draft or a dialog' }],
  ['a turn', sight([], { ...ALONE, footer: '   esc interrupt' }), { busyWith: 'a turn' }],
  ['a background command', sight([], { ...ALONE, footer: '  ↓ 1 shell' }), { busyWith: 'a background job' }],
  ['a turn behind a request', sight([], { ...ALONE, busy: new Map([['alone', STARTED + 1]]) }), { busyWith: 'a turn' }],
  [
    'a turn that a kill left open',
    sight([], { ...ALONE, busy: new Map([['alone', STARTED - 1]]) }),
    { busyWith: undefined },
  ],
  [
    'a turn off screen',
    sight([], { ...HOME, busy: new Map([['alone', STARTED + 1]]) }),
    { busyWith: expect.stringContaining('another') as string },
  ],
  [
    'a directory',
    sight([], { ...HOME, argv: ['node', '/bin/opencode', '../p', '-m', 'a/b'] }),
    { argv: ['-m', 'a/b'] },
  ],
  [
    'a server elsewhere',
    sight([], { argv: ['opencode', 'attach', 'url'] }),
    { doubt: expect.stringContaining('server') as string },
  ],
] as const)('%s', async ([, sighting, expected]) => {
  expect(await sighting).toMatchObject(expected);
});

test('a subcommand or another program is no TUI', async () => {
  expect(await sight([], { argv: ['opencode', 'run', 'hi'] })).toBeUndefined();
  expect(await sight([], { argv: ['vim', 'opencode'] })).toBeUndefined();
});
