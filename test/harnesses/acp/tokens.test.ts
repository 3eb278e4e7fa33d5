import { expect, test } from 'vitest';
import type { JsonObject } from '../../../src/protocol/agent.js';
import type { UsageSpan } from '../../../src/protocol/manifest.js';
import { readCounts, usageOf } from '../../../src/harnesses/acp/tokens.js';
import { runAgent, said, type Agent } from './scripted-agent.js';

interface Turn {
  /** The input and output of each of its model requests. */
  requests: [number, number][];
  revived?: boolean;
  stopReason?: string;
}
/** It tells the size of its context never, after each request, after the last, or as a guess that is far off. */
type Sizes = 'none' | 'each' | 'last' | 'guess';

const turn = (...inputs: number[]): Turn => ({ requests: inputs.map((input) => [input, 20 + (input % 7)]) });
const revived = (...inputs: number[]): Turn => ({ ...turn(...inputs), revived: true });
const spent = ({ requests }: Turn) => requests.flat().reduce((one, other) => one + other, 0);

/** What Nexus counts for each turn of an agent whose replies have that span. */
async function count(turns: Turn[], span: UsageSpan, sizes: Sizes, usageSpan?: UsageSpan) {
  let [inputTokens, outputTokens, next] = [0, 0, 0];
  const prompt = (_: JsonObject, { update }: Agent) => {
    const { requests, revived, stopReason = 'end_turn' } = turns[next++]!;
    if (span === 'turn' || (span === 'process' && revived)) inputTokens = outputTokens = 0;
    for (const [index, [input, output]] of requests.entries()) {
      const isLast = index === requests.length - 1;
      [inputTokens, outputTokens] = [inputTokens + input, outputTokens + output];
      update(isLast ? said('ok') : { sessionUpdate: 'tool_call', toolCallId: `t${index}`, status: 'completed' });
      const used = { none: 0, each: input + output, last: isLast ? input + output : 0, guess: 8000 + input }[sizes];
      if (used) update({ sessionUpdate: 'usage_update', used, size: 1e6 });
    }
    return { stopReason, usage: { inputTokens, outputTokens } };
  };
  let run = await runAgent({ 'session/prompt': prompt }, { usageSpan });
  const counted = [];
  for (const each of turns) {
    if (each.revived) run = await run.revive();
    const { usage } = await run.ask('go');
    counted.push(usage!.inputTokens + usage!.outputTokens);
  }
  return counted;
}

const HISTORIES: Record<string, Turn[]> = {
  'turns of one size': [turn(1000), turn(1000), turn(1000)],
  'a context that grows': [turn(1000), turn(1102), turn(1203), turn(1900)],
  'a second turn with calls': [turn(1000), turn(1100, 1200, 1300), turn(1400)],
  'a first turn with calls': [turn(1000, 1100, 1200), turn(1300), turn(1400, 1500)],
  'a long message later on': [turn(1000), turn(1100), turn(9000), turn(30_000)],
  'a compaction': [turn(5000), turn(5100), turn(5200), turn(800), turn(900)],
  'a cut turn': [turn(1000), { ...turn(1100), stopReason: 'cancelled' }, turn(1200)],
  'a turn that reached no model': [turn(1000), turn(1100), turn(), turn(1200)],
  revivals: [turn(1000), turn(1100), revived(1200), turn(1300), revived(1400, 1500, 1600, 1700), turn(1800)],
  'a revival before every turn': [turn(1000), revived(1100), revived(1200)],
};
const SPANS = ['turn', 'process', 'conversation'] as const;

test.for(Object.entries(HISTORIES))('tokens are counted once, whatever the replies span: %s', async ([, turns]) => {
  for (const span of SPANS)
    for (const sizes of ['none', 'each', 'last', 'guess'] as const)
      expect(await count(turns, span, sizes), `${span}, ${sizes}`).toEqual(turns.map(spent));
});

test('a total is known without a rise in its output', async () => {
  const silent: Turn = { requests: [[1000, 0]] };
  for (const first of [silent, { requests: [[900, 100]] } satisfies Turn])
    for (const span of SPANS) {
      const turns = [first, silent, silent];
      if (first === silent || span !== 'turn') expect(await count(turns, span, 'none')).toEqual([1000, 1000, 1000]);
    }
});

test('a context that doubles at once is told from a total by its size, or by the manifest', async () => {
  const turns = [turn(1000), turn(2504), turn(6005)];
  for (const span of SPANS) {
    expect(await count(turns, span, 'last')).toEqual(turns.map(spent));
    expect(await count(turns, span, 'none', span)).toEqual(turns.map(spent));
  }
});

test('the first total of a conversation that is brought in does not count its earlier turns', async () => {
  const prompt = (_: JsonObject, { update }: Agent) => {
    update({ sessionUpdate: 'usage_update', used: 1000, size: 1e6 });
    return { stopReason: 'end_turn', usage: { inputTokens: 98_000, outputTokens: 2000 } };
  };
  const run = await runAgent({ 'session/prompt': prompt }, {}, { resumeId: 'c1', hadTurn: true });
  expect((await run.ask('go')).usage).toMatchObject({ inputTokens: 980, outputTokens: 20 });
});

test('tokens in _meta count, and those of each response are not counted again', async () => {
  const usage = { inputTokens: 7, outputTokens: 3 };
  const run = await runAgent({
    'session/prompt': ({ prompt }, { update }) => {
      if (JSON.stringify(prompt).includes('quota'))
        return { _meta: { quota: { token_count: { input_tokens: 5, output_tokens: 1 } } } };
      update({ ...said(''), _meta: { usage } });
      return { usage };
    },
  });
  expect((await run.ask('quota')).usage).toEqual({ inputTokens: 5, outputTokens: 1 });
  expect((await run.ask('chunks')).usage).toBeUndefined();
  expect(run.of('usage')).toEqual([{ type: 'usage', usage }]);
});

test.for([
  [{ totalTokens: 1020 }, [400, 20]],
  [{ totalTokens: 1620 }, [1000, 20]],
  [{}, [1000, 20]],
  [{ totalTokens: 1670, cachedWriteTokens: 50 }, [1050, 20]],
  [{ totalTokens: 1025, thoughtTokens: 5 }, [400, 25]],
  [{ totalTokens: 1020, thoughtTokens: 5 }, [400, 20]],
] as const)('the total tells what input and output hold: %j', ([more, [inputTokens, outputTokens]]) => {
  const counts = readCounts({ inputTokens: 1000, outputTokens: 20, cachedReadTokens: 600, ...more });
  expect(usageOf(counts!)).toEqual({ inputTokens, outputTokens, cachedTokens: 600 });
});

test('totals with no output count once', async () => {
  const silent: Turn = { requests: [[1000, 0]] };
  expect(await count([silent, silent, silent], 'conversation', 'none')).toEqual([1000, 1000, 1000]);
});
