import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { AgentMode } from '../../../src/protocol/agent.js';
import { REPOSITORY, type World } from '../../support/world.js';
import type { Stage } from '../conformance/stage.js';
import { ScriptedModel, type Step, type ToolUse, type Wire } from '../models/scripted-model.js';

/** Where scripts/test-vendors.sh has installed the versions under test. */
export const VENDORS = join(REPOSITORY, process.env.VENDORS ?? '.tools/vendors');

/** All that the shared tests need to know about one vendor. */
export interface Rig {
  harness: string;
  /** The directory of its program, if another vendor's has the same name. */
  bin?: string;
  /** It runs the harness's `next` generation. */
  next?: boolean;
  wire: Wire;
  /** The version under test may report a command's end after the text that follows it, and without its output. */
  reportsCommandsLate?: () => boolean;
  /** Once its key has been refused, it tries no more until it is restarted. */
  keepsRefusal?: boolean;
  /** Points the vendor at the model, through `world.env` and files in the scratch HOME. No dialog, update or telemetry. */
  prepare(world: World, modelUrl: string): void;
  /** The vendor's argv for every launch. Under it `tools.shell` needs no approval, and the sandbox is the default. */
  argv(mode: AgentMode): string[];
  /** Argv that picks another model, and the model name that requests then carry. */
  otherModel: { argv: string[]; name: string };
  /** Argv that picks the default model, for a vendor whose conversation otherwise keeps the one that it had. */
  usualModel?: string[];
  /** Argv that resumes a native conversation. */
  resumeArgv(id: string): string[];
  /** The vendor's settings files, which Nexus must leave alone. */
  settingsFiles(world: World): string[];
  /** The text of a settings file without the bookkeeping that the vendor itself adds to it. */
  withoutBookkeeping?(settings: string): string;
  tools: {
    /** The shared tests run only `echo <word>` and `sh <script>`, and their scripts write nothing. */
    shell(command: string): ToolUse;
    /** Leaves a command running, for a vendor whose sandbox would end one behind `nohup`. */
    background?(command: string): ToolUse;
    read(path: string): ToolUse;
    /** Creates a file. */
    write(path: string, content: string): ToolUse;
    /** Calls that leave a plan with these steps. */
    plan(steps: string[]): ToolUse[];
    /** A call that needs approval, and creates the file if it gets it. */
    guarded(path: string): ToolUse;
    /** Calls any tool of Nexus's MCP server. */
    nexus(tool: string, input: ToolUse['input']): ToolUse;
    /** Sends a Nexus message as the primer tells this vendor to. */
    dm(mode: AgentMode, message: { to: string; message: string; wait?: boolean }): ToolUse;
  };
  /** For the cases on requests. Each is needed unless the harness declares that it lacks the feature. */
  requests?: {
    /** The vendor's argv, and changes to the world, for an agent that asks about all of these. Default: the shared agent. */
    argv?(mode: AgentMode, world: World): string[];
    /** Calls that end with one that needs approval to put `after` in a file that holds `before`. Both are one line. */
    edit?(path: string, before: string, after: string): ToolUse[];
    /** A call that creates the file and has a grant for the conversation, if `tools.guarded` has none. */
    grantable?(path: string): ToolUse;
    /** A call that asks one question, with one answer. */
    question?(text: string, options: { label: string; description: string }[]): ToolUse;
    plan?: {
      /** Gets the idle agent ready to propose a plan, if the steps do not. */
      enter?(stage: Stage): Promise<void>;
      /** The model's steps that put the plan up for review. */
      steps(text: string, world: World): Step[];
    };
  };
  tui: {
    /** Shows while the TUI is idle and takes keys, in a new conversation or an old one. */
    ready: RegExp;
    /** Shows while no text is typed. For a TUI that may keep a line that it has run, which is then erased first. */
    emptyPrompt?: RegExp;
    /** Shows with an approval dialog. */
    approval: RegExp;
    /** The tmux keys that approve it, once. */
    approveKeys: string[];
    /** In place of `otherModel`, for a TUI that takes no such argument by itself. */
    byHand?: Rig['otherModel'];
    /** The slash command that starts a new conversation. */
    clear: string;
  };
}

/** Puts a real vendor CLI in the world, with a scripted model that ends with the current test. */
export async function installVendor(world: World, rig: Pick<Rig, 'wire' | 'prepare' | 'bin'>) {
  const model = await installLastingVendor(world, rig);
  onTestFinished(() => model.close());
  return model;
}

/** The same for a world that outlasts one test. The caller closes the model. */
export async function installLastingVendor(world: World, rig: Pick<Rig, 'wire' | 'prepare' | 'bin'>) {
  const model = await new ScriptedModel(rig.wire).start();
  // A copy that the developer has installed must not stand in for the pinned one.
  const pinned = [rig.bin, join(VENDORS, 'node_modules/.bin'), join(VENDORS, 'python/bin')];
  world.env.PATH = [world.bin, process.env.VENDOR_PATH, ...pinned, world.env.PATH].filter(Boolean).join(delimiter);
  world.warm();
  rig.prepare(world, model.url);
  return model;
}
