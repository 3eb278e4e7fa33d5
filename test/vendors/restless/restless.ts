// A seeded user who sits at a real TUI and makes the moves that it advertises, at each kind of moment.
//
//   RESTLESS=all       every move at every moment, in place of the short run
//   RESTLESS=/clear,C-o  only these moves, at every moment
//   RESTLESS_SEED=7    another order, other picks and other timings
//
// A step that breaks a promise is printed with the screen, and the run goes on after a restart.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageOf } from '../../../src/protocol/errors.js';
import { TIMINGS } from '../../../src/protocol/choices.js';
import { Pair } from '../conformance/stage.js';
import { Stages } from '../conformance/stages.js';
import { MOMENTS, Sitting, type Step } from './sitting.js';
import type { Move, Tui } from './tui.js';

const { RESTLESS: asked, RESTLESS_SEED = '1' } = process.env;
const seed = Number(RESTLESS_SEED);
/** How many moves the seed adds to those of every short run. */
const PICKS = 4;
/** A conversation that has gone astray stays so, so a revival need not follow every step. */
const STEPS_BETWEEN_REVIVALS = 10;
const LONGEST_RUN_MS = 4 * 3600_000;

export function restless(tui: Tui) {
  const stages = new Stages(new Pair(tui.rig, 'tmux'));

  test(`a restless user loses nothing (seed ${seed})`, asked ? { timeout: LONGEST_RUN_MS } : {}, async () => {
    const stage = await stages.empty();
    const sitting = new Sitting(stage, tui);
    const advertised = await sitting.begin();
    expect(advertised).toEqual(expect.arrayContaining(tui.always));
    const steps = stepsFor(tui, advertised);
    const faults: string[] = [];

    for (const [index, step] of steps.entries()) {
      const title = `${index + 1}/${steps.length} ${step.move} (${step.moment}, ${step.timing} mail)`;
      const revive = index % STEPS_BETWEEN_REVIVALS === 0 || index === steps.length - 1;
      try {
        const outcome = await sitting.take(step, revive);
        if (asked) process.stderr.write(`${title}: ${outcome}\n`);
      } catch (error) {
        faults.push(`${title}: ${messageOf(error)}`);
        process.stderr.write(`FAULT ${faults.at(-1)}\n${await sitting.describe()}\n`);
        await sitting.recover();
      }
    }

    if (asked) process.stderr.write(`${advertised.length} moves advertised, ${steps.length} steps taken.\n`);
    expect(faults).toEqual([]);
  });
}

function stepsFor({ always, avoid = {} }: Tui, advertised: Move[]): Step[] {
  const others = advertised.filter((move) => !(move in avoid) && !always.includes(move));
  const short = [...always, ...shuffled(others).slice(0, PICKS)];
  const moves = asked === 'all' ? [...always, ...others] : (asked?.split(',') ?? short);
  const pairs = moves.flatMap((move, index) =>
    (asked ? MOMENTS : [MOMENTS[(index + seed - 1) % MOMENTS.length]!]).map((moment) => ({ move, moment })),
  );
  const mail = fc.noBias(fc.record({ timing: fc.constantFrom(...TIMINGS), lagMs: fc.nat(150) }));
  const mails = fc.sample(mail, { seed, numRuns: pairs.length });
  return shuffled(pairs).map((pair, index) => ({ ...pair, ...mails[index]! }));
}

function shuffled<T>(items: T[]) {
  return fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0]!;
}
