// The real vendors whose background commands start a turn when they end.
import { describe, expect, onTestFinished, test } from 'vitest';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { Gate, type ModelRequest } from './models/scripted-model.js';
import { claudeRig } from './rigs/claude.js';
import { hermesRig } from './rigs/hermes.js';
import { opencode2Rig } from './rigs/opencode-2.js';

const WAITS = 'idle: 1 background job';
const FINISHED = 'idle: null';

const claude = {
  flags: { run_in_background: true },
  report: '<task-notification>',
  kill: (result: string) => ({ name: 'TaskStop', input: { task_id: /ID: (\w+)/.exec(result)?.[1] } }),
};
const hermes = {
  flags: { background: true, notify_on_complete: true },
  report: '[IMPORTANT: Background process',
  kill: (result: string) => ({ name: 'process', input: { action: 'kill', session_id: /proc_\w+/.exec(result)?.[0] } }),
};
const opencode = { flags: { background: true }, report: '<shell id=', kill: undefined };

const standing = ({ state, detail }: { state: string; detail: string | null }) => `${state}: ${detail}`;
const untilFinished = ({ world }: Stage) => expect.poll(async () => standing(await world.show('ada'))).toBe(FINISHED);

/** Collects each change of ada's from now on. */
async function watch({ world }: Stage) {
  const seen: string[] = [];
  const stop = new AbortController();
  const events = (await world.client()).events({ signal: stop.signal });
  await events.next();

  const collecting = (async () => {
    for await (const event of events) if (event.type === 'agent') seen.push(standing(event.agent));
  })();
  onTestFinished(async () => {
    stop.abort();
    await Promise.allSettled([collecting]);
  });
  return seen;
}

describe.for([
  { name: 'Claude Code, headed', pair: new Pair(claudeRig, 'tmux'), ...claude },
  { name: 'Claude Code, headless', pair: new Pair(claudeRig, null), ...claude },
  { name: 'OpenCode 2', pair: new Pair(opencode2Rig, null), ...opencode },
  { name: 'Hermes, headed', pair: new Pair(hermesRig, 'tmux'), ...hermes },
])('$name', ({ pair, flags, report, kill }) => {
  const stages = new Stages(pair);
  const jobOn = (stage: Stage) => {
    const command = stage.longCommand();
    return {
      ...command,
      args: command.call.input.command,
      call: { ...command.call, input: { ...command.call.input, ...flags } },
    };
  };

  test.for(['after its turn', 'in its turn', 'after an interrupt'])(
    'a job that ends %s counts until its report',
    async (when) => {
      const stage = await stages.shared();
      const { world, model } = stage;
      const [{ call, args, started, release }, last, answer] = [jobOn(stage), new Gate(), new Gate()];
      model.when(report, { say: 'It has ended.', gate: answer });
      await world.dm('ada', stage.cue({ call }, { say: 'I will wait.', gate: last }));
      await Promise.all([last.reached, started()]);
      const seen = await watch(stage);

      if (when === 'after its turn') last.open();
      if (when === 'after an interrupt') await world.nexus('interrupt', 'ada');
      if (when !== 'in its turn') await expect.poll(() => seen).toContain(WAITS);
      release();
      await expect.poll(() => world.agentProcesses()).not.toContainEqual(expect.objectContaining({ args }));
      last.open();

      await answer.reached;
      await world.until('ada', 'busy');
      expect(seen).not.toContain(FINISHED);
      answer.open();
      await untilFinished(stage);
    },
  );

  if (kill)
    test('a job that the model kills no longer counts', async () => {
      const stage = await stages.shared();
      const killIt = ({ messages }: ModelRequest) => ({
        call: kill(messages.findLast(({ role }) => role === 'tool')!.text),
      });
      stage.model.when(report, { say: 'It has ended.' });
      await stage.world.ask('ada', stage.cue({ call: jobOn(stage).call }, killIt));
      await untilFinished(stage);
    });
});
