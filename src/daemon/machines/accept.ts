// The far end of a link: another machine has dialled this one.
import { currentBuild } from '../../install/build.js';
import { requests } from '../../protocol/daemon-api.js';
import type { FarAgent } from '../../protocol/far-views.js';
import { DIALLER_API, LINK_PROTOCOL, type Said } from '../../protocol/link-api.js';
import type { Daemon } from '../daemon.js';
import type { Carrier } from './carrier.js';
import type { FarMachine } from './far-machine.js';
import { serveCalls, type Run } from './serve-calls.js';
import { serveMail, tellAll } from './serve-mail.js';
import { SCOPES } from './unscoped.js';

/** `run` does a daemon request for the dialler. */
export function acceptLink(daemon: Daemon, carrier: Carrier, run: Run): void {
  const { machines, links, tidings, journal, log, runId } = daemon;
  const link = links.open(carrier, 'The machine that connected');
  let machine: FarMachine | undefined;

  const join = ({ id, name, version, knownAs, can = [] }: Said<'join'>): null => {
    link.takesScopes = can.includes(SCOPES);
    const known = machines.get(id);
    const dialler = known?.data.dialsUs
      ? known
      : machines.save(id, { name: known?.name ?? machines.freeName(name), dialsUs: true });
    machine = dialler;
    dialler.accepted?.close('closed', 'A new link has replaced it.');
    dialler.accepted = link;
    link.name = dialler.name;
    link.isUp = true;
    if (!dialler.isDialled) dialler.fault = undefined;
    machines.note(dialler, { version, lastContact: new Date().toISOString(), ...(knownAs && { knownAs }) });
    log.info(`${dialler.name} has linked`);
    serveMail(daemon, dialler, link);
    link.tell('joined', { knownAs: dialler.name, now: Date.now(), inboxAt: journal.lastSeq });
    tidings.begin(dialler, link);
    machines.changed(dialler);
    return null;
  };

  link.serve(DIALLER_API, {
    join: (said) => (machine ? link.reject('a second greeting') : join(said)),
    names: (said) => machine && takeNames(daemon, machine, said),
    others({ ids }) {
      for (const other of machines.all())
        if (other.hub && other.hub.machine === machine && !ids.includes(other.id)) machines.loseHub(other);
    },
    leave: () => (machine && !machine.isDialled && machines.remove(machine), null),
    ...serveCalls(
      link,
      () => machine,
      run,
      () => tellAll(daemon),
    ),
  });
  const can = [...Object.keys(requests), SCOPES];
  link.tell('hello', { protocol: LINK_PROTOCOL, version: currentBuild().version, id: machines.ownId, run: runId, can });

  void link.closed.then((fault) => {
    if (machine?.accepted !== link || machine.isRemoved) return;
    machine.accepted = undefined;
    if (!machine.isDialled) machine.fault = fault;
    const lastContact = new Date(link.heardAt).toISOString();
    for (const each of machines.all()) if (each.nextStop === machine) machines.note(each, { lastContact });
    log.info(fault.message);
    machines.changed(machine);
  });
}

function takeNames(
  { machines }: Daemon,
  dialler: FarMachine,
  { machine: third, agents, ...rest }: Said<'names'>,
): void {
  let machine = dialler;
  if (third) {
    const { id, name, reachable } = third;
    const known = machines.get(id);
    if (id === machines.ownId || known === dialler || (known?.hub && known.hub.machine !== dialler)) return;
    machine = known?.hub ? known : machines.save(id, { name: known?.name ?? machines.freeName(name), hub: dialler.id });
    const hasChanged = machine.hub?.reaches !== reachable;
    if (hasChanged && machine.reachable) machines.note(machine, { lastContact: new Date().toISOString() });
    machine.hub = { machine: dialler, reaches: reachable };
    if (machine.nextStop !== dialler) return;
    if (hasChanged) machines.changed(machine);
  }
  // One that is dialled from here tells more by itself.
  if (machine.isDialled) return;
  const entries = agents.map((name) => ({ agent: outline(name, machine.copy.get(name.sessionId)?.agent), team: null }));
  machines.update(machine, entries, rest);
}

/** An agent of which only the name and the state are known. */
function outline(name: Said<'names'>['agents'][number], before: FarAgent | undefined): FarAgent {
  return {
    ...name,
    since: before?.state === name.state ? before.since : new Date().toISOString(),
    harness: '',
    mode: 'headless',
    backend: null,
    cwd: '',
    project: null,
    role: null,
    detail: null,
    paused: false,
    queued: 0,
    scheduled: 0,
    nextDueAt: null,
    deadLetters: 0,
    lastTurn: null,
    pid: null,
    resumeId: null,
    requests: [],
    approvals: [],
    resetsAt: null,
    retriesAt: null,
    budgets: [],
    awakeBecause: null,
    tokens: 0,
    worktree: null,
    launchedBy: null,
    forkedFrom: null,
    profile: null,
    model: null,
    leftRunning: [],
    missingVariables: [],
  };
}
