// Waking beside the vendor's own resume. Each ends when the pane has drawn the conversation's last answer again.
import { setTimeout as delay } from 'node:timers/promises';
import { sweep } from '../../src/system/sweep.js';
import { NEXUS_BIN } from '../../test/support/world.js';
import { interleave, median, now, printTable, round, timeCommand } from '../measure.js';
import { PATIENCE_MS, RIGS, type Fleet, type Subject } from './fleet.js';

const LOOK_EVERY_MS = 20;
/** A sleeper's pane shows that answer too, above one of these. */
const PARKED = /any key wakes|^ waking\b/m;

/** The agents are asleep, and fall asleep again by themselves. */
export async function waking(fleet: Fleet, rounds: number) {
  const rows: Record<string, object> = {};
  for (const agent of fleet.agents.slice(0, RIGS.length)) {
    // Each vendor has just run, so no round is spent on warming up.
    const samples = await interleave(rounds, await waysToWake(fleet, agent), 0);
    const [own, mail, key] = [median(samples.own!), median(samples.mail!), median(samples.key!)];
    rows[agent.rig.harness] = {
      'its own resume': round(own, 0),
      'by mail': round(mail, 0),
      'mail, x': round(mail / own, 2),
      'by a key': round(key, 0),
      'key, x': round(key / own, 2),
    };
  }
  printTable(`Until the conversation is on the screen, medians of ${rounds} in ms`, rows);
}

async function waysToWake(fleet: Fleet, agent: Subject) {
  const { world, nexus } = fleet;
  const { name, rig } = agent;
  const { tmux: place, resumeId } = await nexus.show(name);
  const tmux = (...args: string[]) => world.tmux('-S', place!.socket, ...args);
  const size = (
    await tmux('display-message', '-p', '-t', place!.pane, '--', '-x #{pane_width} -y #{pane_height}')
  ).split(' ');
  const marker = `BENCH_BARE=${world.root}`;
  // Nexus runs Hermes in its TUI, which is not its default.
  const resume = rig.harness === 'hermes' ? ['--tui', '--resume', resumeId!] : rig.resumeArgv(resumeId!);
  const bare = ['env', marker, rig.harness, ...resume, ...rig.argv('headed')];

  const timed = async (pane: string, start: () => Promise<unknown>) => {
    const { answer } = agent;
    const began = now();
    const started = start();
    // A new session has no pane to look at before then, and a command may still be ending after the wake.
    if (pane !== place!.pane) await started;
    const [, ended] = await Promise.all([started, untilShown(() => tmux('capture-pane', '-p', '-t', pane), answer)]);
    return ended - began;
  };
  const sleepAgain = async () => {
    await nexus.wait(name, { timeoutMs: PATIENCE_MS });
    await fleet.untilAsleep(agent);
  };
  const endBare = async () => {
    await tmux('kill-session', '-t', '=bare');
    await sweep([], marker);
  };
  return {
    own: () =>
      timed('=bare:', () => tmux('new-session', '-d', '-s', 'bare', ...size, '-c', world.project, ...bare)).finally(
        endBare,
      ),
    mail: () =>
      timed(place!.pane, () => timeCommand(world, [process.execPath, NEXUS_BIN, 'dm', name, fleet.cue(agent)])).finally(
        sleepAgain,
      ),
    key: () => timed(place!.pane, () => tmux('send-keys', '-t', place!.pane, 'Space')).finally(sleepAgain),
  };
}

async function untilShown(look: () => Promise<string>, answer: string) {
  for (const deadline = now() + PATIENCE_MS; ; await delay(LOOK_EVERY_MS)) {
    const screen = await look();
    if (screen.includes(answer) && !PARKED.test(screen)) return now();
    if (now() > deadline) throw new Error(`The pane did not show "${answer}":\n${screen}`);
  }
}
