import type { Feature } from '../protocol/features.js';
import type { Environment } from '../system/programs.js';
import type { Bridge, BridgeContext } from './bridge.js';
import type { Sighting, Suspect } from './sighting.js';

/** What a harness can do with mail that arrives during a turn. */
export interface BusyAbilities {
  /**
   * How `interrupt` mail goes in. `cancel`: the turn is ended first, and the mail starts the next one.
   * `preempt`: handing the mail over ends the turn and starts the next. `steer`: it joins the running turn.
   */
  interrupt: 'cancel' | 'preempt' | 'steer';
  /** Whether `steer` mail can join a running turn without loss. */
  steer: boolean;
}

/** What the user's launch argv means for later revivals. */
export interface ArgvReading {
  /** The native conversation that the argv asks to resume. */
  resumeId: string | null;
  /** The argv without what must not run twice: a prompt, and the arguments that pick a conversation. */
  revivalArgv: string[];
  /** Set if the argv picks the latest conversation of its directory: the argv that takes a copy of it instead. */
  forkArgv?: string[];
}

/** An npm package that makes a vendor's CLI speak ACP. */
export interface Adapter {
  package: string;
  /** The tested version, which `nexus harness setup` installs. */
  version: string;
  program: string;
}

/** One way to run a harness: in its own TUI, or headless. */
export interface HarnessMode {
  /** If this mode has another program than the harness's. */
  program?: string;
  busy: BusyAbilities;
  /** What it truly cannot do, each with what happens instead. The docs and the conformance suite read this. */
  lacks?: Partial<Record<Feature, string>>;
  adapter?: Adapter;
  /** The longest prompt that reaches the model whole. Batches are made to fit, and a longer message fails. */
  largestPrompt: number;
  /** How the vendor counts towards that, if not by `length`. */
  measure?: (prompt: string) => number;
  /** How long a start may stay silent. After that a headed agent shows as waiting, and a headless one fails. */
  startupMs: number;
  /**
   * Throws a `bad_usage` NexusError for an argument that this mode can neither pass on nor translate.
   * At a revival the argv may have been meant for an earlier generation.
   */
  readArgv(argv: string[], revival?: boolean): ArgvReading;
  /** Starts the harness. Only a host calls this, so it imports the bridge late. */
  start(context: BridgeContext): Promise<Bridge>;
  /** Headed only. The arguments with which a person would open a conversation by hand. */
  resumeArgv?(id: string): string[];
  /** Headed only. Looks at a process that a person started, and changes nothing. Undefined if it is not this TUI. */
  sight?(suspect: Suspect): Promise<Sighting | undefined>;
}

/** The versions of a program that one pair of bridges serves. */
export interface Generation {
  /** An older one is refused. A manifest declares none. */
  oldestVersion?: string;
  testedVersion?: string;
  headed?: HarnessMode;
  headless?: HarnessMode;
}

export interface Harness extends Generation {
  id: string;
  /** In a profile, the id of the built-in harness that it extends. */
  extends?: string;
  /** In a profile, its program's own arguments, and those that it gives the harness at every start. */
  args?: { wrapper: string[]; harness: string[] };
  program: string;
  /** Its ids in the ACP registry, where they are not its own. */
  registryIds?: string[];
  /** Its flags that take one value and are given once, each with all its spellings. A launch's replace a profile's. */
  choiceFlags?: string[][];
  /** Variables that it sets for its own children, and that must not reach another agent. `*` ends a prefix. */
  markers: string[];
  /** Variables that say where its configuration and conversations live. They are stored for revivals. */
  configVariables: string[];
  /** For a program whose `--version` is slow, since this runs before each start. */
  readVersion?: (program: string, env: Environment) => Promise<string | undefined>;
  /** Takes over from the major version of its `oldestVersion`. */
  next?: Required<Generation>;
}
