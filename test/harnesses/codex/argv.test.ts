import { describe, expect, test } from 'vitest';
import { readHeadedArgv, readHeadlessArgv } from '../../../src/harnesses/codex/argv.js';
import { planLaunch } from '../../../src/harnesses/codex/launch.js';
import { overridesOf } from '../../../src/harnesses/codex/overrides.js';

const NO_UPDATE_PROMPT = ['-c', 'check_for_update_on_startup=false'];
const ID = '01a2aeba-46d5-7830-8db3-cd7a5b9a045b';
const words = (line: string) => line.split(' ').filter(Boolean);
const mcp = { program: '/bin/node', args: ['/my files/mcp.cjs'], env: { NEXUS_TOKEN: 'secret' } };
const plan = (argv: string[], initialPrompt: string | null = null) =>
  planLaunch({ argv, cwd: '/project', mcp, initialPrompt });

describe('headed', () => {
  test.for([
    ['-m big hello', null, '-m big'],
    [`-s read-only resume ${ID} hello --search`, ID, '-s read-only --search'],
    ['resume --last hello -m big', null, '-m big'],
    ['resume my-thread', null, ''],
    [`fork ${ID}`, null, ''],
    ['hello -i a.png b.png --no-daemon --no-alt-screen', null, '--no-alt-screen'],
    ['-m resume -- exec', null, '-m resume'],
  ] as const)('reads "%s"', ([argv, resumeId, revival]) => {
    expect(readHeadedArgv(words(argv))).toMatchObject({ resumeId, revivalArgv: words(revival) });
  });

  test('only the latest thread is forked, for when it may be another agent’s', () => {
    expect(readHeadedArgv(words('-m resume resume --last hi')).forkArgv).toEqual(words('-m resume fork --last hi'));
    expect(readHeadedArgv(words('resume my-thread')).forkArgv).toBeUndefined();
  });

  test.for([
    ['exec hello', /"exec".*no conversation/],
    ['--version', /"--version".*exit/],
    ['--remote ws://elsewhere', /"--remote"/],
    ['--cd=/tmp', /nexus launch --cwd/],
    ['--worktree', /nexus launch --worktree/],
    ['-p work', /no profiles/],
    ['one two', /"two".*one prompt/],
    ['resume --last -s read-only', /"-s".*Give the id/],
  ] as const)('refuses "%s"', ([argv, why]) => {
    expect(() => readHeadedArgv(words(argv))).toThrow(why);
  });

  test('a TUI that resumes gets no permission flag, and the server gets them all', () => {
    const launch = plan(words(`resume ${ID} -m big -a never -c sandbox_mode=workspace-write --add-dir ../lib`));

    expect(launch.resumeArgs).toEqual([...NO_UPDATE_PROMPT, '-m', 'big']);
    expect(launch.resumeSettings).toEqual({ model: 'big', sandbox: 'workspace-write', approvalPolicy: 'never' });
    expect(launch.serverArgs).toContain('sandbox_workspace_write.writable_roots=["/lib"]');
    expect(launch.freshArgs.slice(2, 6)).toEqual(words('-m big -a never'));
  });

  test('the prompt and its images go to the bridge, and the token to no argv', () => {
    const launch = plan(words('resume --last first -i a.png,b.png'), 'second');

    expect(launch.freshArgs).toEqual(['resume', '--last', ...NO_UPDATE_PROMPT]);
    expect(launch.firstInput).toEqual([
      { type: 'localImage', path: '/project/a.png' },
      { type: 'localImage', path: '/project/b.png' },
      { type: 'text', text: 'first\n\nsecond' },
    ]);
    expect(launch.serverArgs).toContain('mcp_servers.nexus.env_vars=["NEXUS_TOKEN"]');
    expect(JSON.stringify(launch)).not.toContain('secret');
  });
});

describe('headless', () => {
  test.for([
    '-m big --search --enable apps',
    '-s read-only -a on-request',
    '-s danger-full-access -a never',
    '--dangerously-bypass-approvals-and-sandbox',
    '--approve-for-me',
  ])('takes "%s"', (flags) => {
    expect(readHeadlessArgv(words(`resume ${ID} hello ${flags}`))).toEqual({ resumeId: ID, revivalArgv: words(flags) });
  });

  test.for([
    'resume --last',
    `fork ${ID}`,
    '--oss',
    '-i a.png',
    '--add-dir lib',
    '-c sandbox_workspace_write.network_access=true',
    '-a never',
    '-s danger-full-access',
  ])('refuses "%s"', (argv) => {
    expect(() => readHeadlessArgv(words(argv))).toThrow(/^Nexus cannot pass on/);
  });

  test('takes /plan only by itself', () => {
    expect(readHeadlessArgv(['/plan']).revivalArgv).toEqual([]);
    expect(() => readHeadlessArgv(['/plan the cart'])).toThrow('drops what follows /plan');
  });
});

test.for([
  ['a.b=true', true],
  ['a.b = ["x=y"]', ['x=y']],
  ['a.b=plain words', 'plain words'],
] as const)('-c %s is read as Codex reads it', ([setting, value]) => {
  expect(overridesOf({ flag: '-c', values: [setting], words: [] })).toEqual([['a.b', value]]);
});
