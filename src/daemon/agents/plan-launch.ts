// Turns a launch request into a descriptor, or refuses it. Nothing here changes anything.
import { backendFor } from '../../backends/registry.js';
import type { AgentMode, BackendId } from '../../protocol/agent.js';
import { checkBody } from '../../protocol/body.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { checkedName, HUMAN, labelOf } from '../../protocol/names.js';
import { FORMAT, type Descriptor } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import type { CatalogEntry } from '../catalog.js';
import type { Daemon } from '../daemon.js';
import { storable, withoutMarkers } from './environment.js';
import { modeOf, resolveCommand } from './resolve-command.js';
import { planWorktree } from './worktrees.js';

type Launch = Request<'launch'>;

export function blankDescriptor(name: string | null, harness: string): Descriptor {
  return {
    format: FORMAT,
    sessionId: newId('s'),
    name,
    createdAt: new Date().toISOString(),
    project: null,
    role: null,
    harness,
    mode: 'headless',
    backend: null,
    place: {},
    cwd: '',
    argv: [],
    shellEnv: {},
    env: {},
    permissions: 'ask',
    acceptFrom: null,
    worktree: null,
    team: null,
    registered: false,
    token: null,
    paused: false,
    stopped: false,
    runtime: null,
    ended: null,
    facts: { resumeId: null, hadTurn: false, contextLost: false, bridgeState: {}, limit: null, tokens: 0 },
  };
}

export async function planLaunch(
  { home, catalog, settings }: Daemon,
  request: Launch,
  callerEnv: Environment,
): Promise<{ descriptor: Descriptor; notices: string[] }> {
  const { argv, env, project = null, role = null, team = null, permissions = 'ask' } = request;
  const name = request.name === undefined ? null : checkedName(request.name);
  const entry = catalog.find(request.harness);
  const notices: string[] = [];
  const mode = chooseMode(request, entry, notices);
  const { resumeId } = modeOf(entry, mode).readArgv(argv);
  if (request.initialPrompt !== undefined) checkBody(request.initialPrompt);
  const shellEnv = withoutMarkers(callerEnv);
  const { cwd } = resolveCommand(home, entry, { mode, cwd: request.cwd, env }, shellEnv);
  const blank = blankDescriptor(name, entry.harness.id);
  const descriptor: Descriptor = {
    ...blank,
    project,
    role,
    mode,
    cwd,
    argv,
    env,
    permissions,
    team,
    ...(mode === 'headed' && choosePlace(request, settings.current.backend, callerEnv, notices)),
    shellEnv: storable(shellEnv, entry.harness),
    acceptFrom: readSenders(request.acceptFrom),
    facts: { ...blank.facts, resumeId, hadTurn: resumeId !== null },
  };
  if (!request.worktree) return { descriptor, notices };
  if (entry.manifest?.command.cwd)
    refuse(`The manifest of ${entry.harness.id} pins its directory, so it cannot run in a worktree.`);
  const occupant = {
    cwd,
    label: labelOf(descriptor),
    sessionId: descriptor.sessionId,
    branch: request.worktree.branch,
  };
  return { descriptor: { ...descriptor, ...(await planWorktree(home, occupant, shellEnv)) }, notices };
}

function chooseMode(
  { mode, backend, placement, terminal, permissions }: Launch,
  { harness }: CatalogEntry,
  notices: string[],
): AgentMode {
  if (mode === 'headless' && (backend ?? placement))
    refuse('A headless agent has no backend, window or split. Drop one of the two.');
  const asked = mode ?? (backend || placement ? 'headed' : undefined);
  const chosen = asked ?? (terminal && harness.headed ? 'headed' : 'headless');
  if (!asked && terminal && !harness.headed) notices.push(`${harness.id} has no TUI here, so it runs headless.`);
  if (chosen === 'headed' && permissions && permissions !== 'ask') {
    refuse("--permissions is for headless agents. Add --headless, or use the harness's own flags.");
  }
  return chosen;
}

function choosePlace(
  request: Launch,
  usual: BackendId,
  env: Environment,
  notices: string[],
): Pick<Descriptor, 'backend' | 'place'> {
  const { placement = 'session', terminal: size } = request;
  if (request.backend === 'pty' && request.placement)
    refuse(`--${placement} needs the tmux backend. Drop one of the two.`);
  const backend = request.placement ? 'tmux' : (request.backend ?? usual);
  const place = backendFor(backend).choosePlace({ placement, env, size });
  if (place) return { backend, place };
  if (request.placement) refuse(`--${placement} needs tmux, which is not installed.`);
  notices.push(`${backend} is not installed, so the agent runs on a raw PTY. Ctrl-] detaches from it.`);
  return { backend: 'pty', place: backendFor('pty').choosePlace({ placement, env, size }) ?? {} };
}

function readSenders(list: string[] | undefined): string[] | null {
  const senders = list?.map((sender) => sender.trim().toLowerCase());
  if (!senders || senders.includes('all')) return null;
  return senders.map((sender) => (sender === HUMAN || sender.startsWith('s_') ? sender : checkedName(sender)));
}

function refuse(message: string): never {
  throw new NexusError('bad_usage', message);
}
