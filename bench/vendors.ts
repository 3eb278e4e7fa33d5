// The real vendor CLIs, on the scripted model. `npm run test:vendors` installs them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { deferred } from '../src/system/deferred.js';
import { NEXUS_BIN, REPOSITORY, World } from '../test/support/world.js';
import type { ScriptedModel } from '../test/vendors/models/scripted-model.js';
import { claudeRig } from '../test/vendors/rigs/claude.js';
import { codexRig } from '../test/vendors/rigs/codex.js';
import { hermesRig } from '../test/vendors/rigs/hermes.js';
import { opencodeRig } from '../test/vendors/rigs/opencode.js';
import { installLastingVendor, type Rig } from '../test/vendors/rigs/rig.js';
import { interleave, now, printTimes, timeCommand } from './measure.js';

const TOOL_CALLS = 20;
const REST_MS = 1000;

async function withVendor<T>(rig: Rig, use: (world: World, model: ScriptedModel) => Promise<T>) {
  const world = new World();
  const model = await installLastingVendor(world, rig);
  try {
    await world.launch('--name', 'ada', '--tmux', rig.harness, ...rig.argv('headed'));
    await world.until('ada', 'idle');
    return await use(world, model);
  } finally {
    model.close();
    await world.close();
  }
}

/** One turn typed into two Claude Code TUIs, one of them under Nexus. The model times it, first request to last. */
export async function turnOverhead() {
  await withVendor(claudeRig, async (world, model) => {
    // The server that Nexus started has none of the variables that lead to the scripted model.
    const env = Object.entries(world.env).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
    await world.tmux(
      'new-session',
      '-d',
      '-s',
      'bare',
      '-c',
      world.project,
      ...env,
      'claude',
      ...claudeRig.argv('headed'),
    );
    while (!claudeRig.tui.ready.test(await world.tmux('capture-pane', '-p', '-t', '=bare:'))) await delay(100);
    let turns = 0;
    const turnIn = (session: string) => async () => {
      const [cue, began, ended] = [`turn ${++turns} please`, deferred<number>(), deferred<number>()];
      const call = () => (began.resolve(now()), { call: claudeRig.tools.shell('echo hi') });
      model.when(cue, ...Array.from({ length: TOOL_CALLS }, () => call), () => (ended.resolve(now()), { say: 'done' }));
      for (const keys of [cue, 'Enter'])
        await world.tmux('send-keys', '-t', `=${session}:`, keys).then(() => delay(REST_MS / 4));
      return ended.promise.then(async (end) => end - (await began.promise)).finally(() => delay(REST_MS));
    };
    printTimes(
      `A Claude Code turn with ${TOOL_CALLS} tool calls`,
      await interleave(20, { 'without Nexus': turnIn('bare'), 'with Nexus': turnIn('nexus-ada') }),
    );
    printTimes(
      'One hook, with a 1 KB event',
      await interleave(200, {
        'an empty shell': () => runHook(world, 'true'),
        hook: () => runHook(world, hookCommand()),
      }),
    );
  });
}

const PLUGIN = join(REPOSITORY, 'dist/runtime/claude/plugin');

function hookCommand() {
  const { hooks } = JSON.parse(readFileSync(join(PLUGIN, 'hooks/hooks.json'), 'utf8')) as {
    hooks: { PreToolUse: [{ hooks: [{ command: string }] }] };
  };
  return hooks.PreToolUse[0].hooks[0].command;
}

async function runHook(world: World, command: string) {
  const env = { ...world.env, CLAUDE_PLUGIN_ROOT: PLUGIN, NEXUS_CLAUDE_SPOOL: world.directory('spool') };
  const start = now();
  const hook = spawn('/bin/sh', ['-c', command], { env, stdio: ['pipe', 'ignore', 'ignore'] });
  hook.stdin.on('error', () => {}).end('x'.repeat(1024));
  await once(hook, 'exit');
  return now() - start;
}

export async function headedLatency() {
  const samples: Record<string, number[]> = {};
  for (const rig of [claudeRig, codexRig, opencodeRig, hermesRig]) {
    await withVendor(rig, async (world, model) => {
      let sent = 0;
      const untilRequest = async () => {
        const [cue, asked] = [`message ${++sent} here`, deferred<number>()];
        model.when(cue, () => (asked.resolve(now()), { say: 'ok' }));
        await delay(REST_MS);
        const start = now();
        await timeCommand(world, [process.execPath, NEXUS_BIN, 'dm', 'ada', cue]);
        return asked.promise.then((at) => at - start).finally(() => world.until('ada', 'idle'));
      };
      Object.assign(samples, await interleave(20, { [rig.harness]: untilRequest }));
    });
  }
  printTimes("From the start of dm to the model's request, headed", samples);
}
