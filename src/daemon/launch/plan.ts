// Turns a launch request into a descriptor, or refuses it. Nothing here changes anything.
import { backendFor } from '../../backends/registry.js';
import type { HarnessMode } from '../../harnesses/harness.js';
import { addressOn, checkedMachineName, splitAddress } from '../../protocol/address.js';
import type { AgentMode } from '../../protocol/agent.js';
import { isOfCostAlone, parseCap } from '../../protocol/budget.js';
import { noCostReported } from '../../text/budgets.js';
import { checkBody } from '../../protocol/body.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import { launchOptions, UNATTENDED_OPTIONS, type LaunchChoices } from '../../protocol/launch-options.js';
import { checkedName, HUMAN, labelOf } from '../../protocol/names.js';
import type { Principal } from '../../protocol/principal.js';
import type { Settings } from '../../protocol/settings.js';
import { FORMAT, type Descriptor } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import { checkUnowned, neighbourIn } from '../agents/conversations.js';
import { noticeOfHiding } from '../agents/naming.js';
import { checkVersion, modeOf, readAgentArgv, resolveCommand } from '../agents/resolve-command.js';
import type { Roster } from '../agents/roster.js';
import type { CatalogEntry } from '../catalog.js';
import type { Daemon } from '../daemon.js';
import { storable, withoutMarkers } from '../environment/variables.js';
import { partyOf } from '../mail/intake.js';
import { checkHeir } from '../unattended/choices.js';
import { Git, outsideCheckout } from '../worktrees/git.js';
import { planFresh, planWorktree, type FreshWorktree } from '../worktrees/plan.js';
import { nextCreationTime } from './creation-time.js';

const SETTING_OPTIONS = launchOptions().filter(
  ({ setting, key }) => setting && !UNATTENDED_OPTIONS.some((each) => each === key),
);

export type LaunchRequest = Request<'launch'>;

/** Who launches, and the environment that the agent starts from. */
export interface Launcher {
  by: Principal;
  env: Environment;
  /** Spares the launch its questions to git. */
  fresh?: FreshWorktree;
  /** Has the last word on the descriptor, before that is saved. */
  amend?: (planned: Descriptor) => Descriptor;
  /** Whether the agent has to stay though its launch has failed in this way. */
  isKept?: (error: unknown) => boolean;
}

export function blankDescriptor(name: string | null, harness: string): Descriptor {
  return {
    format: FORMAT,
    sessionId: newId('s'),
    name,
    createdAt: nextCreationTime(),
    project: null,
    role: null,
    harness,
    extends: null,
    mode: 'headless',
    backend: null,
    place: {},
    cwd: '',
    argv: [],
    shellEnv: {},
    shellNames: null,
    missingVariables: [],
    env: {},
    permissions: 'ask',
    acceptFrom: null,
    options: {},
    worktree: null,
    launchedBy: null,
    ancestors: [],
    launch: null,
    team: null,
    registered: false,
    token: null,
    paused: false,
    stopped: false,
    asleep: false,
    limitWait: null,
    budgetCut: null,
    runtime: null,
    home: null,
    twin: null,
    ended: null,
    lost: null,
    lastTurn: null,
    survivors: [],
    facts: { resumeId: null, hadTurn: false, contextLost: false, bridgeState: {}, limit: null, tokens: 0 },
  };
}

/** What a new agent has from whoever brings it in. A program that a person registered heads no family. */
export function descentFrom(by: Principal, roster: Roster): Pick<Descriptor, 'launchedBy' | 'ancestors' | 'project'> {
  const { ancestors = [], project = null } = roster.get(by.id)?.data ?? {};
  const isOfFamily = by.kind === 'agent' || ancestors.length > 0;
  return { launchedBy: partyOf(by), ancestors: isOfFamily ? [...ancestors, by.id] : [], project };
}

export async function planLaunch(
  { home, catalog, settings, roster, worktrees }: Daemon,
  { by, env: callerEnv, fresh }: Launcher,
  { harness, argv, terminal, team, id, saved, on, ...asked }: LaunchRequest,
): Promise<{ descriptor: Descriptor; notices: string[] }> {
  const entry = catalog.find(harness);
  const notices: string[] = [];
  const mode = chooseMode(asked, terminal !== undefined, entry, notices);
  const descent = descentFrom(by, roster);
  const defaults = { ...defaultsOf(settings.current, asked), project: descent.project ?? undefined };
  const {
    name,
    project = null,
    role = null,
    cwd: wanted = asked.cwd,
    initialPrompt,
    env = {},
    backend,
    placement,
    worktree,
    base,
    permissions = 'ask',
    acceptFrom,
    mode: chosen,
    ...options
  } = mergeLaunch(defaults, { ...asked, mode });

  const blank = {
    ...blankDescriptor(name === undefined ? null : checkedName(name), entry.harness.id),
    extends: entry.harness.extends ?? null,
  };
  notices.push(...noticeOfHiding(roster, blank.name));
  if (initialPrompt !== undefined) checkBody(initialPrompt);
  if (base !== undefined && !worktree) refuse('--base says where a worktree starts. Add --worktree.');
  const shellEnv = withoutMarkers(worktree ? outsideCheckout(callerEnv) : callerEnv);
  const command = resolveCommand(home, entry, { mode, cwd: wanted, env }, shellEnv);
  const { cwd } = command;
  const harnessMode = modeOf(entry, mode, await checkVersion(entry, command));
  const { resumeId, forkArgv: withProfile } = readAgentArgv(entry, harnessMode, argv);
  // What is stored holds none of the profile's arguments, so that an edit of it applies.
  const forkArgv = withProfile && harnessMode.readArgv(argv).forkArgv;
  notices.push(...checkUnattended({ catalog, settings }, entry, harnessMode, options));
  checkUnowned(roster, blank, resumeId);
  const neighbour = forkArgv && neighbourIn(roster, blank, cwd);
  if (neighbour) notices.push(`The latest conversation here may be that of ${neighbour.label}, so this takes a copy.`);
  // Anyone else's prompt goes as mail, so that the model is told whose it is.
  const prompt = (by.kind === 'person' && initialPrompt) || null;
  const launch = { initialPrompt: prompt, worktree: null, reached: 'plan', process: null } as const;
  const descriptor: Descriptor = {
    ...blank,
    ...descent,
    sessionId: id ?? blank.sessionId,
    project,
    role,
    mode,
    cwd,
    argv: neighbour ? forkArgv : argv,
    env,
    permissions,
    options,
    team: team ?? null,
    ...(chosen === 'headed' && choosePlace({ backend, placement, terminal }, callerEnv, notices)),
    ...storable(shellEnv, entry.harness.configVariables),
    home,
    acceptFrom: readSenders(acceptFrom),
    facts: { ...blank.facts, resumeId, hadTurn: resumeId !== null },
    launch,
  };
  if (!worktree) return { descriptor, notices };
  if (entry.manifest?.command.cwd)
    refuse(`The manifest of ${entry.harness.id} pins its directory, so it cannot run in a worktree.`);
  const wish = {
    label: labelOf(descriptor),
    sessionId: descriptor.sessionId,
    branch: worktree.branch,
    base,
    teardown: worktree.teardown ?? '',
  };
  const plan = fresh
    ? planFresh(worktrees.holdings, fresh, wish)
    : await planWorktree(worktrees.holdings, new Git(cwd, shellEnv), wish);
  const steps = plan.ready ? null : { copy: worktree.copy ?? [], setup: worktree.setup ?? '' };
  return {
    descriptor: {
      ...descriptor,
      cwd: plan.cwd,
      worktree: {
        ...plan.worktree,
        ...(steps && { steps }),
        hasCopies: plan.worktree.hasCopies || Boolean(steps?.copy.length),
      },
      launch: { ...launch, worktree: steps, reached: plan.worktree.inherited ? 'copy' : 'plan' },
    },
    notices: [...notices, ...plan.notices],
  };
}

/** Refuses what was asked for and cannot be kept. What only the settings ask for gets a notice. */
export function checkUnattended(
  { catalog, settings }: Pick<Daemon, 'catalog' | 'settings'>,
  { harness }: CatalogEntry,
  { lacks }: HarnessMode,
  asked: LaunchChoices,
): string[] {
  checkHeir(catalog, asked.onLimit);
  if (!lacks?.cost) return [];
  const { budget, dailyBudget } = mergeLaunch(settings.unattended, asked);
  const isBlind = (written: string | number = 'none'): boolean => isOfCostAlone(parseCap(written) ?? {});
  if (isBlind(asked.budget)) refuse(noCostReported(harness.id));
  return isBlind(budget) || isBlind(dailyBudget) ? [noCostReported(harness.id)] : [];
}

/** The `[worktree]` settings say how to make one, not whether to. */
export function defaultsOf(settings: Settings, asked: LaunchChoices): LaunchChoices {
  const values: Record<string, unknown> = settings;
  return {
    ...Object.fromEntries(SETTING_OPTIONS.map(({ key, settingKey }) => [key, values[settingKey]])),
    worktree: asked.worktree && settings.worktree,
  };
}

export function chooseMode(
  { mode, backend, placement, permissions }: LaunchChoices,
  hasTerminal: boolean,
  { harness }: CatalogEntry,
  notices: string[],
): AgentMode {
  if (mode === 'headless' && (backend ?? placement))
    refuse('A headless agent has no backend, window or split. Drop one of the two.');
  const asked = mode ?? (backend || placement ? 'headed' : undefined);
  const chosen = asked ?? (harness.headed && (hasTerminal || !harness.headless) ? 'headed' : 'headless');
  if (!asked && hasTerminal && !harness.headed) notices.push(`${harness.id} has no TUI here, so it runs headless.`);
  if (chosen === 'headed' && permissions && permissions !== 'ask') {
    refuse("--permissions is for headless agents. Add --headless, or use the harness's own flags.");
  }
  return chosen;
}

export function choosePlace(
  { backend = 'tmux', placement, terminal: size }: Pick<LaunchRequest, 'backend' | 'placement' | 'terminal'>,
  env: Environment,
  notices: string[],
): Pick<Descriptor, 'backend' | 'place'> {
  if (backend === 'pty' && placement) refuse(`--${placement} needs the tmux backend. Drop one of the two.`);
  const request = { placement: placement ?? ('session' as const), env, size };
  const place = backendFor(backend).choosePlace(request);
  if (place) return { backend, place };
  if (placement) refuse(`--${placement} needs tmux, which is not installed.`);
  notices.push(`${backend} is not installed, so the agent runs on a raw PTY. Ctrl-] detaches from it.`);
  return { backend: 'pty', place: backendFor('pty').choosePlace(request) ?? {} };
}

export function readSenders(list: string[] | undefined): string[] | null {
  const senders = list?.map((sender) => sender.trim().toLowerCase());
  if (!senders || senders.includes('all')) return null;
  return senders.map((sender) => {
    const { name, machine } = splitAddress(sender);
    const checked = name === HUMAN || name.startsWith('s_') ? name : checkedName(name);
    return addressOn(machine === undefined ? null : checkedMachineName(machine), checked);
  });
}

function refuse(message: string): never {
  throw new NexusError('bad_usage', message);
}
