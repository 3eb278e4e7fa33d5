import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { backendFor } from '../../backends/registry.js';
import { bundleCommand, currentBuild, distPath, PROTOCOL_VERSION } from '../../install/build.js';
import { isChanging, isHandoff } from '../../protocol/change.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import type { RuntimeSpec } from '../../protocol/host-api.js';
import { newId } from '../../protocol/ids.js';
import { HUMAN } from '../../protocol/names.js';
import { descriptor, type Descriptor } from '../../protocol/stored.js';
import { checkRecordFormat, recordPath } from '../../store/record.js';
import type { SettingsFile } from '../../store/settings.js';
import { deferred, unlessAborted, within, type Deferred } from '../../system/deferred.js';
import { identify, type ProcessId } from '../../system/processes.js';
import { nodeProgram } from '../../system/programs.js';
import type { Catalog } from '../catalog.js';
import type { Events } from '../events.js';
import type { Shell } from '../environment/shell.js';
import { keepsPlace } from './kept-place.js';
import type { Member } from './member.js';
import { pinBuild } from './pinned-build.js';
import { checkVersion, modeOf, readAgentArgv, resolveCommand } from './resolve-command.js';
import type { StartEnvironment } from './start-environment.js';

const HOST_START_MS = 60_000;
const CHECK_MS = 250;

interface Parts {
  home: string;
  catalog: Catalog;
  settings: SettingsFile;
  events: Events;
  tasks: { dutiesOf(agent: Member['data']): string[] };
}

interface Expected {
  up: Deferred<Request<'hostUp'>>;
  spec: Deferred<RuntimeSpec>;
}

/** Starts hosts, and gives each its spec when it calls in. */
export class HostStarter {
  readonly #expected = new Map<string, Expected>();
  readonly #versions = new WeakMap<Member, string | null>();

  constructor(private readonly parts: Parts) {}

  /** Resolves once the descriptor names the new host. Until then the host has started nothing. */
  async start(
    member: Member,
    environment: StartEnvironment & { isVacated?: boolean },
    reviver: Shell | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { home, events } = this.parts;
    checkRecordFormat(recordPath(home, member.id));
    if (!existsSync(distPath()))
      throw hostLost(`cannot start, since ${distPath()} has gone. Run "nexus daemon restart".`);
    const spec = await unlessAborted(this.#specFor(member, environment), signal);
    const node = nodeProgram(spec.shellEnv);
    const id = newId('r');
    const expected: Expected = { up: deferred(), spec: deferred() };
    this.#expected.set(id, expected);
    try {
      const starting = backendFor(spec.backend).startHost({
        home,
        sessionId: member.id,
        label: member.label,
        place: spec.place,
        cwd: spec.cwd,
        command: [...bundleCommand(node, 'host', home), id],
        env: spec.shellEnv,
        reviver: reviver?.env,
        regroups: reviver ? reviver.isRestoring : member.data.lost !== null,
        isParked: member.data.asleep || keepsPlace(member),
        isVacated: environment.isVacated,
      });
      const { pid, place, notice } = await unlessAborted(starting, signal);
      if (notice) events.emit('progress', member.id, notice);
      const host = await awaitCall(pid, unlessAborted(expected.up.promise, signal));
      const runtime = { id, host, build: currentBuild().id, node };
      member.shellEnv = spec.shellEnv;
      const running = { runtime, place, home, twin: null, stopped: false, asleep: false, ended: null };
      member.save({ ...running, ...environment.stored, token: spec.token, facts: spec.facts });
      expected.spec.resolve({ ...spec, place });
    } finally {
      expected.spec.reject(notExpected());
      this.#expected.delete(id);
    }
  }

  /** Serves `hostUp`. A host that nobody waits for any more is refused, and exits. */
  callIn(request: Request<'hostUp'>): Promise<RuntimeSpec> {
    const expected = this.#expected.get(request.runtimeId);
    if (!expected) throw notExpected();
    expected.up.resolve(request);
    return expected.spec.promise;
  }

  async #specFor(member: Member, { env, notices }: StartEnvironment): Promise<RuntimeSpec> {
    const { data } = member;
    const { sessionId, name, project, role, harness, mode, backend, place, permissions, options } = data;
    const { launch, launchedBy, worktree } = data;
    const { home, catalog, settings } = this.parts;
    const entry = catalog.find(harness);
    const own = { ...(worktree?.port && { NEXUS_PORT: String(worktree.port) }), ...data.env };
    const command = resolveCommand(home, entry, { ...data, env: own }, env);
    // Asking would slow a wake down, and matters there only if the answer chooses the bridge.
    const known = data.asleep && !entry.harness.next ? this.#versions.get(member) : undefined;
    const version = known ?? (await checkVersion(entry, command));
    this.#versions.set(member, version);
    const { argv, revivalArgv } = readAgentArgv(entry, modeOf(entry, mode, version), data.argv, true);
    return {
      sessionId,
      name,
      project,
      role,
      harness,
      mode,
      backend,
      place,
      permissions,
      options,
      ...command,
      version,
      sharedServers: settings.current.shared_servers,
      notices,
      argv: launch ? argv : revivalArgv,
      revival: !launch,
      isAdoption: launch?.replaces !== undefined,
      initialPrompt: launch?.initialPrompt ?? null,
      promptedBy: launch && launchedBy && launchedBy.id !== HUMAN ? launchedBy.label : null,
      forkedFrom: data.forkedFrom,
      formerly: formerSettings(data),
      duties: this.parts.tasks.dutiesOf(data),
      token: randomUUID(),
      assets: pinBuild(home),
      // A wait for a limit outlasts the harness, but the harness's own plan to go on does not.
      facts: {
        ...data.facts,
        limit:
          (data.limitWait?.at || isChanging(data)) && data.facts.limit ? { resetsAt: data.facts.limit.resetsAt } : null,
      },
    };
  }
}

/** A host in a pane is no child of ours, so its death before the call has to be looked for. */
async function awaitCall(pid: number, call: Promise<Request<'hostUp'>>): Promise<ProcessId> {
  for (let waited = 0; waited < HOST_START_MS; waited += CHECK_MS) {
    const up = await within(CHECK_MS, call);
    const host = identify(up?.pid ?? pid);
    if (!host) throw hostLost('ended before it could start the harness. Try again.');
    if (up?.protocol === PROTOCOL_VERSION) return host;
    if (up) throw hostLost('is of another build. Run "nexus daemon restart", then try again.');
  }
  throw hostLost('did not call in. Try again.');
}

function hostLost(how: string): NexusError {
  return new NexusError('launch_failed', `The agent's Nexus process ${how}`);
}

function notExpected(): NexusError {
  return new NexusError('not_possible', 'No agent is waiting for this host.');
}

function formerSettings(data: Descriptor): RuntimeSpec['formerly'] {
  if (data.change?.step !== 'try' || isHandoff(data.change)) return undefined;
  const { cwd, argv } = descriptor.parse({ ...data, ...data.change.from });
  return { cwd, argv };
}
