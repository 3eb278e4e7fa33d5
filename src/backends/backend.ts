import type { Child, Command, Screen } from '../harnesses/bridge.js';
import type { Agent, JsonObject } from '../protocol/agent.js';
import type { AgentPlace, RunningPlace } from '../protocol/place.js';
import type { HostFrame, Size, ViewerFrame } from '../protocol/terminal.js';
import type { Environment } from '../system/programs.js';

/** Where one agent's host runs, as its backend describes it. It is stored, so each backend checks it with zod. */
type Place = JsonObject;

type Placement = 'session' | 'window' | 'split';

export interface PlaceRequest {
  placement: Placement;
  /** The launching shell's, with its TMUX and TMUX_PANE. */
  env: Environment;
  /** The size of the launching terminal. */
  size?: { columns: number; rows: number };
}

export interface HostRequest extends AgentPlace {
  command: [string, ...string[]];
  cwd: string;
  /** The agent's own. A server that has to be started serves others too, so it gets only what is impersonal. */
  env: Environment;
  /** The shell of the person whose command revives the agent, which says where they are. */
  reviver?: Environment;
  /** It has been asleep or is being changed, so its place may be waiting for it. */
  isParked?: boolean;
  /** The program whose terminal it takes over has just been ended. */
  isVacated?: boolean;
  /** After a reboot, it goes back beside those that it was with, and not to its reviver. */
  regroups?: boolean;
}

export interface StartedHost {
  pid: number;
  place: Place;
  /** Something that the user should be told about where it runs. */
  notice?: string;
}

/** The terminal of a headed agent, inside its host. */
export interface Terminal {
  /** `env` is the whole environment; the terminal lays its own variables, such as TERM, over it. */
  run(command: Required<Command>): Promise<Child>;
  pressEscape(): Promise<void>;
  /** Undefined if that cannot be told. `isViewed`: it is on somebody's screen. */
  look(): Promise<{ screen: Screen; isViewed: boolean } | undefined>;
  close(): Promise<void>;
  /** Leaves that screen in its place, where a key wakes the agent. It comes last, since it may end the host. */
  park?(screen: Screen, cwd: string): Promise<void>;
}

/** Someone who looks at an agent's terminal from another machine. */
export interface Watcher {
  size: Size;
  /** Resolves when they can take more, and never rejects. The agent does not wait for it. */
  show: (frame: HostFrame) => Promise<void>;
}

export interface Relay {
  send(frame: ViewerFrame): void;
  /** Resolves once there is no more to show. */
  ended: Promise<void>;
  close(): void;
}

/** A terminal of the user's own, in which they may have started a harness by hand. */
export interface UsersTerminal {
  id: string;
  /** How the user would name it. */
  position: string;
  /** The process at its root. */
  pid: number;
  title: string;
  /** The agent that it is marked for, of any home. The mark may have outlived that agent's host. */
  markedFor: string | null;
  /** The place of an agent that takes it over. */
  place: Place;
  screen(): Promise<Screen>;
}

/** What a backend does so that an agent can take over a terminal of the user's. */
export interface Lending {
  /** Those that a shell with this environment can reach. With a `target` that one alone, or it throws. */
  terminals(env: Environment, target?: string): Promise<UsersTerminal[]>;
  /** The one that a place was made from, unless it has gone. */
  terminalAt(place: Place): Promise<UsersTerminal | undefined>;
  /** Keeps it open though its program ends, until a host has started there or it is let go. */
  hold(place: Place): Promise<void>;
  letGo(place: Place): Promise<void>;
  /** Asks processes in it to end. */
  terminate(place: Place, pids: number[]): Promise<void>;
  /** Waits a little for what was behind its program, and returns the place with what was learnt of that. */
  untilVacant(place: Place): Promise<Place>;
}

/** Where hosts run. The daemon places and starts them; what only a host or a viewer needs is imported late. */
export interface Backend {
  /** Chooses the place at a launch. Undefined when the backend's program is not installed. */
  choosePlace(request: PlaceRequest): Place | undefined;
  /** Starts a host, at a launch or a revival, without moving the user's focus. */
  startHost(request: HostRequest): Promise<StartedHost>;
  /** Gives a sleeping agent its place again, if that has gone. Undefined if it is still there. */
  reopenParked?(request: Omit<HostRequest, 'command'>): Promise<StartedHost | undefined>;
  /** Whether what held the place has ended, as in a reboot. */
  hasLostServer?(place: Place): boolean;
  /** Runs in a host that has been hung up on: whether its place alone was closed. */
  wasPaneClosed?(place: Place): Promise<boolean>;
  /** Follows a change of name. */
  relabel?(agent: AgentPlace): Promise<void>;
  /** Keeps the place open, with whoever looks at it, though its hosts end. A start with `isParked` takes it again. */
  keepPane?(agent: AgentPlace, isKept: boolean): Promise<void>;
  /** Removes what is left of the place after its host has ended. */
  closePane?(agent: AgentPlace): Promise<void>;
  /** The `tmux` field of a running agent. */
  address?(place: Place): Agent['tmux'];
  /** Runs in the host. `onViewed` hears when a person comes, types or goes, and whether they stay attached to the host. */
  openTerminal?(running: RunningPlace, onViewed?: (stays: boolean) => void): Promise<Terminal>;
  /** When a person who has the agent before them last pressed a key. Their next look reaches its host. */
  lastAttended?(agent: AgentPlace): Promise<number | undefined>;
  /** Runs in the user's terminal, and returns when they have detached or been switched over. */
  attach?(running: RunningPlace): Promise<void>;
  /** Passes an agent's terminal to a watcher, starting with its whole screen. Runs in the daemon. */
  relay?(running: RunningPlace, watcher: Watcher): Promise<Relay>;
  lending?(): Promise<Lending>;
  /** Shows the roster wherever the user is looking. Runs in the daemon. */
  openDisplay?(home: string, onFault: (error: unknown) => void): Display;
}

/** How many tasks wait for a person. */
export type TaskCounts = Record<'review' | 'stuck', number>;

/** A backend's own way to keep the user informed. It starts no process while nothing changes. */
export interface Display {
  /** A person ran a command in this environment, so they may be looking there. */
  noticeViewer(env: Environment): void;
  /** Called at each change; `roster` is read only when it is time to push. Places are of this backend's agents. */
  update(roster: () => { agents: Agent[]; places: Place[]; tasks?: TaskCounts }): void;
  /** Resolves with the number of terminals that were told. */
  alert(text: string, how: { message: boolean; bell: boolean }): Promise<number>;
  /** Takes away what would go stale without the daemon. */
  close(): Promise<void>;
}
