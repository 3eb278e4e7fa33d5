import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { missingTools } from '../../../src/harnesses/opencode/access.js';
import { readFlags, readHeadedArgv, readHeadlessArgv } from '../../../src/harnesses/opencode/argv.js';
import { choose } from '../../../src/harnesses/opencode/choice.js';
import { agentConfig, isPluginOff, pluginConfig } from '../../../src/harnesses/opencode/config.js';
import { createWorld } from '../../support/world.js';

const words = (line: string) => line.split(' ');

describe('argv', () => {
  test.for([
    ['-m a/b --auto ../app --prompt hi', null, '-m a/b --auto ../app'],
    ['--session=ses_1 --agent plan', 'ses_1', '--agent plan'],
    ['-s ses_1 --fork --port 4000', null, '--port 4000'],
    ['-c --model=a/b/c', null, '--model=a/b/c'],
  ] as const)('headed: %s', ([argv, resumeId, revival]) => {
    expect(readHeadedArgv(words(argv))).toMatchObject({ resumeId, revivalArgv: words(revival) });
  });

  test('headed: --continue can take a copy instead', () => {
    const forked = (argv: string) => readHeadedArgv(words(argv)).forkArgv;
    expect(['-c --auto', '-c --fork', '-s ses_1'].map(forked)).toEqual([
      words('-c --auto --fork'),
      undefined,
      undefined,
    ]);
  });

  test('headless: the model and the agent are translated, and logging flags passed on', () => {
    const argv = words('-m a/b --agent plan -s ses_1 --log-level WARN --pure');
    expect(readHeadlessArgv(argv).resumeId).toBe('ses_1');
    expect(readFlags(argv)).toMatchObject({ model: 'a/b', agent: 'plan', acpArgv: words('--log-level WARN --pure') });
  });

  test.for([
    [readHeadedArgv, '--pure', /"--pure".*plugin/],
    [readHeadedArgv, '--mini', /"--mini".*plugin/],
    [readHeadedArgv, '-m a/b run hello', /"run".*subcommand.*--initial-prompt/],
    [readHeadedArgv, 'attach http://localhost:4096', /"attach".*subcommand/],
    [readHeadedArgv, '--version', /"--version".*exit/],
    [readHeadedArgv, '-m sonnet', /provider\/model/],
    [readHeadlessArgv, '--auto', /--permissions allow/],
    [readHeadlessArgv, '--prompt hi', /--initial-prompt/],
    [readHeadlessArgv, '-c', /-s <id>/],
    [readHeadlessArgv, '../app', /"\.\.\/app".*--cwd/],
    [readHeadlessArgv, '--hostname 0.0.0.0', /"--hostname"/],
  ] as const)('case %#: refused with the next step', ([read, argv, why]) => {
    expect(() => read(words(argv))).toThrow(why);
  });
});

describe('configuration', () => {
  const contextWith = (env: Record<string, string>) => ({
    env: { ...env, NEXUS_TOKEN: 'secret' },
    scratch: createWorld().directory('scratch'),
    primer: 'You are {env:HOME}',
    mcp: { program: 'node', args: ['mcp.cjs'], env: { NEXUS_TOKEN: 'secret', ONLY_MCP: '1' } },
  });
  const layers = (env: Record<string, string>) => {
    const context = contextWith(env);
    return { ...agentConfig(context), ...pluginConfig(context, '/plugin.mjs', {}) };
  };

  test('it holds neither the token nor free text, and allows only the nexus tools', () => {
    const text = layers({}).OPENCODE_CONFIG_CONTENT!;
    const { instructions, permission } = JSON.parse(text) as { instructions: string[]; permission: object };

    expect(text).not.toMatch(/secret|\{env:/);
    expect(text).toContain('"environment":{"ONLY_MCP":"1"}');
    expect(readFileSync(instructions[0]!, 'utf8')).toBe('You are {env:HOME}');
    expect(Object.keys(permission).join(' ')).toMatch(/^(nexus_\w+ ?)+$/);
  });

  test('a variable that the user has set is left alone, and one from another agent is replaced', () => {
    const own = { OPENCODE_CONFIG_CONTENT: '{}', OPENCODE_TUI_CONFIG: '/mine.json' };
    expect(Object.keys(layers(own))).toEqual(['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR']);
    expect(Object.keys(layers(layers({})))).toEqual(Object.keys(own));
    expect(() => layers({ ...own, OPENCODE_CONFIG: '/mine.json' })).toThrow(/both set.*Unset/);
  });
});

describe('settings that stand in the way', () => {
  test.for([
    [{}, false],
    [{ '.config/opencode/tui.jsonc': '{\n  // Mine\n  "plugin_enabled": {\n "a": true, "nexus": false }\n}' }, true],
    [{ '.config/opencode/tui.jsonc': '{\n  // "plugin_enabled": { "nexus": false }\n}' }, false],
    [{ '.local/state/opencode/kv.json': '{"plugin_enabled":{"nexus":false}}' }, true],
    [
      {
        '.config/opencode/tui.json': '{"plugin_enabled":{"nexus":false}}',
        '.local/state/opencode/kv.json': '{"plugin_enabled":{"nexus":true}}',
      },
      false,
    ],
  ] as const)('with %j, the plugin is off: %s', ([files, isOff]) => {
    const world = createWorld();
    for (const [name, text] of Object.entries<string>(files)) world.write(`home/${name}`, text);
    expect(isPluginOff({ env: world.env, cwd: world.project })).toBe(isOff);
  });

  test('the last rule that matches a tool decides whether it is missing', () => {
    const missing = (...rules: [string, string][]) => {
      const permission = rules.map(([permission, action]) => ({ permission, pattern: '*', action }));
      return missingTools({ status: 'connected' }, { name: 'review', permission });
    };
    expect(missing(['*', 'deny'], ['nexus_*', 'allow'], ['nexus.dm', 'deny'])).toBeUndefined();
    expect(missing(['*', 'allow'], ['nexus_d?', 'deny'])).toContain('deny nexus_dm to its agent "review"');
    expect(missingTools({ status: 'failed', error: 'Connection closed' }, undefined)).toContain('Connection closed');
  });
});

describe('the agent and model of a delivery', () => {
  const planning = { id: 's', agent: 'plan', model: { providerID: 'a', id: 'own', variant: 'high' } };
  const own = { agent: 'plan', model: { providerID: 'a', modelID: 'own' }, variant: 'high' };
  const flags = { agent: 'review', model: 'b/vendor/flagged' };
  const model = { providerID: 'c', modelID: 'picked' };
  const lastPrompt = { role: 'user', id: 'u', time: { created: 0 }, agent: 'docs', model } as const;

  test('are the session’s own', () => {
    expect(choose(planning, {}, undefined)).toEqual(own);
    expect(choose(planning, { model: 'a/own' }, undefined)).toEqual(own);
    expect(choose(planning, flags, lastPrompt)).toEqual(own);
  });

  test('are those of the flags until the first prompt', () => {
    const flagged = { agent: 'review', model: { providerID: 'b', modelID: 'vendor/flagged' } };
    expect(choose(planning, flags, undefined)).toEqual(flagged);
  });

  test('are those of the last prompt in a new session', () => {
    expect(choose({ id: 'new' }, flags, lastPrompt)).toEqual({ agent: 'docs', model });
  });
});
