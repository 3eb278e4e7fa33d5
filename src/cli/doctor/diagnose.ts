import { ensureDaemon } from '../../client/daemon-control.js';
import type { Nexus } from '../../client/nexus.js';
import { SilentDaemon } from '../../client/watchdog.js';
import { messageOf } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { HeldReason } from '../../protocol/message.js';
import { HUMAN, labelOf } from '../../protocol/names.js';
import type { Environment } from '../../system/programs.js';
import { explainHold } from '../../text/receipt.js';
import { count } from '../../text/strings.js';
import { leftRunning, moment } from '../../text/words.js';
import { daemonLine } from '../../ui/daemon.js';
import type { Finding } from '../../ui/findings.js';
import { checkFiles } from './files.js';
import { error, ok, warning } from './finding.js';
import { checkMachines } from './machines.js';
import { checkManifests } from './manifests.js';
import { checkPrograms } from './programs.js';
import { checkLoginService } from './service.js';
import { checkWeb } from './web.js';

/** Mail that is held for one of these goes on by itself, unless its agent is a program that does not listen. */
const PASSING: HeldReason[] = ['starting', 'busy'];

export async function diagnose(nexus: Nexus): Promise<Finding[]> {
  const { home, env } = nexus.calls.caller;
  // The daemon comes before the files, since it is what sets damaged ones aside.
  const [programs, service] = await Promise.all([checkPrograms(home, env as Environment), checkService(nexus)]);
  return [...programs, ...service, ...checkLoginService(home, env), ...checkWeb(home, env), ...checkFiles(home)];
}

async function checkService(nexus: Nexus): Promise<Finding[]> {
  try {
    const daemon = ok('daemon', daemonLine(await ensureDaemon(nexus.calls.caller)));
    return [
      daemon,
      await checkCaller(nexus),
      ...(await checkFaults(nexus)),
      ...(await checkAgents(nexus)),
      ...(await checkManifests(nexus)),
      ...(await checkMachines(nexus)),
      ...(await checkMail(nexus)),
    ];
  } catch (fault) {
    if (fault instanceof SilentDaemon) return [error('daemon', fault.why, 'Run "nexus daemon restart".')];
    return [error('daemon', messageOf(fault), 'Run "nexus daemon run" to watch it start.')];
  }
}

async function checkCaller({ calls }: Nexus): Promise<Finding> {
  try {
    const agent = await calls.call('whoami', {});
    return ok('identity', `Commands in this shell act as ${agent ? labelOf(agent) : HUMAN}.`);
  } catch (fault) {
    if (fault instanceof SilentDaemon) throw fault;
    return warning('identity', messageOf(fault), 'Until then, commands here can look and not act.');
  }
}

async function checkFaults(nexus: Nexus): Promise<Finding[]> {
  const faults = await nexus.calls.call('faults', {});
  const haunted = (await nexus.members()).filter((agent) => agent.leftRunning.length > 0);
  return [
    ...faults.map(({ at, text }) => warning('fault', `At ${moment(at)}: ${text}`, '"nexus daemon logs" has the rest.')),
    ...haunted.map((agent) =>
      warning('processes', `${labelOf(agent)} has left some running.`, leftRunning(agent.leftRunning)),
    ),
  ];
}

async function checkAgents(nexus: Nexus): Promise<Finding[]> {
  const troubles = await nexus.calls.call('troubles', {});
  return troubles.map(({ agent, about, why, cure }) => warning(about ?? `agent ${agent}`, why, cure));
}

async function checkMail(nexus: Nexus): Promise<Finding[]> {
  const queued = await nexus.messages({ state: 'queued', limit: LIMITS.queuedMessages });
  const dead = await nexus.calls.collect('deadLetters', {});
  const findings = [...new Set(queued.map(({ to }) => to))].flatMap((agent) => {
    const held = queued.filter(({ to, heldBecause }) => to === agent && heldBecause !== 'scheduled');
    const reason = held[0]?.heldBecause;
    if (!reason || PASSING.includes(reason)) return [];
    return warning(
      'mail',
      `${agent} has ${count(held.length, 'message')} held (${reason}).`,
      explainHold(reason, agent),
    );
  });
  if (dead.length > 0) {
    findings.push(
      warning(
        'mail',
        `${count(dead.length, 'message')} failed.`,
        'See why with "nexus admin dlq list", then run "nexus retry AGENT", or purge.',
      ),
    );
  }
  return findings.length > 0 ? findings : [ok('mail', 'None is stuck.')];
}
