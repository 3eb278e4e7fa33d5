// How soon a silent link is noticed, and how soon mail flows once the network is back.
import { setTimeout as delay } from 'node:timers/promises';
import type { Nexus } from '../../src/client/index.js';
import { within } from '../../src/system/deferred.js';
import { median, now, printMarkdown, round } from '../measure.js';
import { untilPrompt } from '../side-by-side.js';
import { BY_SSH, withFleet, type Far } from './fleet.js';

const [SILENCES, REPAIRS] = [3, 5];
/** The rounds are spread over this, so that they meet every phase of the heartbeat and of the dialling. */
const SPREAD_MS = 2500;
const PATIENCE_MS = 20_000;

export function outage() {
  return withFleet(async ({ laptop, link }) => {
    const [box, spare] = [await link('box', { wired: true }), await link('spare', { wired: true })];
    const nexus = await laptop.api();
    await Promise.all([box.tool.launch('bea'), spare.tool.launch('bea'), spare.startMaster()]);
    await nexus.removeMachine('spare');
    const [bySsh, noticed] = await Promise.all([
      outageOfSsh(spare),
      rounds(SILENCES, (phase) => notice(nexus, box, phase)),
    ]);
    const alone = await rounds(REPAIRS, (phase) => repair(nexus, box, phase, () => Promise.resolve()));
    const command = () => laptop.time(['dm', 'bea@box', '-m', 'hello']);
    const prompted = await rounds(REPAIRS, (phase) => repair(nexus, box, phase, command));

    const spread = (values: number[]) => `${seconds(median(values))} (${seconds(Math.max(...values))})`;
    printMarkdown(
      `A silent link. Median (worst) in seconds, of ${SILENCES} silences and ${REPAIRS} repairs of each kind.`,
      ['Time until', 'Nexus', ...BY_SSH],
      [
        ['The silence is noticed', spread(noticed), ...bySsh.noticed],
        ['Held mail is in the prompt, after the repair', spread(alone), 'holds none', 'holds none'],
        ['The same, if a `dm` is run at the repair', spread(prompted), ...bySsh.sent],
      ],
    );
  });
}

const seconds = (ms: number) => round(ms / 1000, 2);

async function rounds(count: number, work: (phaseMs: number) => Promise<number>) {
  const samples: number[] = [];
  while (samples.length < count) samples.push(await work((SPREAD_MS * samples.length) / count));
  return samples;
}

async function notice(nexus: Nexus, { way }: Far, phaseMs: number) {
  await delay(phaseMs);
  const start = now();
  await untilLink(nexus, false, () => way.wire.silence());
  const ms = now() - start;
  await untilLink(nexus, true, () => way.wire.repair({ stranding: true }));
  return ms;
}

/** The old connection stays dead, as after a change of network, and a dial that was begun before the repair hangs. */
async function repair(nexus: Nexus, { way, tool }: Far, phaseMs: number, atRepair: () => Promise<unknown>) {
  await untilLink(nexus, false, () => {
    way.wire.silence();
    way.wire.cut();
  });
  const [mark, { dials }] = [tool.mark(), way.wire];
  await nexus.send('bea@box', mark);
  // From the start of a dial, so that the first round is the worst case.
  while (way.wire.dials === dials) await delay(5);
  await delay(phaseMs);
  const start = now();
  way.wire.repair({ stranding: true });
  await atRepair();
  return (await tool.arrival(mark)) - start;
}

/** It follows events, since a command might prompt a dial. */
async function untilLink(nexus: Nexus, isUp: boolean, cause: () => void) {
  for await (const event of nexus.events()) {
    if (event.type === 'roster') cause();
    if (event.type === 'machine' && (event.machine.state === 'up') === isUp) return;
  }
}

/** With OpenSSH's defaults, once each. */
async function outageOfSsh({ bySsh, way, tool }: Far) {
  const patiently = async (work: Promise<number>) => {
    const start = now();
    const ms = await within(
      PATIENCE_MS,
      work.catch(() => now() - start),
    );
    return ms === undefined ? `not in ${PATIENCE_MS / 1000}` : seconds(ms);
  };
  way.wire.silence();
  const noticed = await Promise.all(bySsh.map((run) => patiently(run(['members']))));
  way.wire.repair({ stranding: true });
  const [byMaster, byNewSsh] = bySsh.map((run) => () => untilPrompt(tool, (mark) => run(['dm', 'bea', '-m', mark])));
  const afresh = await patiently(byNewSsh!());
  return { noticed, sent: [await patiently(byMaster!()), afresh] };
}
