// Every option of a launch, once. The flags, the keys of a team file, the request, the API and the settings come from
// this table, and a new entry reaches the descriptor and the bridge as `options` with no more code.
import { AGENT_MODES, BACKEND_IDS, PERMISSIONS } from './choices.js';

/** The value of each type of option. A `choice` has one of its `choices`. */
interface Values {
  text: string;
  /** Text of up to 200 characters. */
  label: string;
  path: string;
  /** "hold", "wait" or the id of a harness. */
  limit: string;
  /** Such as "30m", or "never". */
  duration: string;
  /** Such as "2M", "5usd" or "none". A number counts tokens. */
  budget: string | number;
  /** On the command line, separated by commas. */
  list: string[];
  variables: Record<string, string>;
  worktree: { branch?: string; copy?: string[]; setup?: string; teardown?: string };
}

export type LaunchOption = {
  /** The help of its flag. An option without it is set only by its switches. */
  description?: string;
  /** What the help calls its value. A `TEXT` may look like a flag. */
  value?: string;
  /** Flags that each stand for one value. If a file sets several, the first counts. */
  switches?: Record<string, { value: string; description: string }>;
  /** Makes it a setting too, under its name in snake case. */
  setting?: { default: unknown; description: string };
} & ({ type: keyof Values } | { type: 'choice'; choices: readonly string[] });

const LAUNCH_OPTIONS = {
  name: {
    type: 'text',
    value: 'NAME',
    description: 'Its name, such as ada or api/reviewer. Without one, it chooses its own.',
  },
  project: {
    type: 'label',
    value: 'PROJECT',
    description: 'A project to group it under. Default: that of the agent that launches it.',
  },
  role: { type: 'label', value: 'ROLE', description: 'Its role, such as reviewer. The agent is told it.' },
  cwd: { type: 'path', value: 'PATH', description: 'The directory to run in. Default: this one.' },
  on: {
    type: 'label',
    value: 'MACHINE',
    description: 'Run on another machine. --cwd is then a path over there, by default the same one under that home.',
  },
  initialPrompt: {
    type: 'text',
    value: 'TEXT',
    description: 'Your first prompt. It runs once, and never again at a revival.',
  },
  env: {
    type: 'variables',
    value: 'NAME=VALUE',
    description: 'Set an environment variable. It is stored on disk, so export secrets in your shell instead.',
  },
  /** Default: headless, unless a backend or a placement is given. */
  mode: {
    type: 'choice',
    choices: AGENT_MODES,
    switches: {
      headless: { value: 'headless', description: 'Run without a terminal, over ACP.' },
      tui: { value: 'headed', description: "Run in the harness's own TUI." },
    },
  },
  backend: {
    type: 'choice',
    choices: BACKEND_IDS,
    description: 'Where its TUI runs. Default: tmux.',
    switches: { tmux: { value: 'tmux', description: 'Short for --backend tmux.' } },
    setting: { default: 'tmux', description: "Where an agent's TUI runs." },
  },
  placement: {
    type: 'choice',
    choices: ['window', 'split'],
    switches: {
      window: { value: 'window', description: 'Open a window in the current tmux session.' },
      split: { value: 'split', description: 'Split the current tmux pane.' },
    },
  },
  /** `{}` takes the branch name and the set-up from the defaults. */
  worktree: {
    type: 'worktree',
    value: '[BRANCH]',
    description: 'Run in a git worktree of its own. Name its branch as --worktree=BRANCH.',
  },
  base: {
    type: 'label',
    value: 'REF',
    description: "The branch, tag or commit that a worktree's new branch starts from. Default: the current commit.",
  },
  permissions: {
    type: 'choice',
    choices: PERMISSIONS,
    description: "How to answer a headless agent's requests. Default: ask.",
  },
  acceptFrom: { type: 'list', value: 'LIST', description: 'Who may message it, such as human,ada. Default: all.' },
  onLimit: {
    type: 'limit',
    value: 'hold|wait|HARNESS',
    description:
      'At a provider limit: hold its messages until you resume it, wait and go on when it lifts, or hand off to that harness.',
    setting: {
      default: 'hold',
      description: 'At a provider limit, `wait` goes on when that lifts, and the id of a harness hands the work to it.',
    },
  },
  sleepAfter: {
    type: 'duration',
    value: 'DURATION',
    description:
      'End its processes after it has been idle this long, such as 30m. A message, an attach or a key wakes it.',
    setting: { default: 'never', description: 'How long an agent is idle before it sleeps, such as "30m".' },
  },
  budget: {
    type: 'budget',
    value: 'AMOUNT',
    description: 'What it may spend, with the agents that it launches: tokens such as 2M, or cost such as 5usd.',
    setting: { default: 'none', description: 'What an agent or a task may spend, such as "2M" tokens or "5usd".' },
  },
  dailyBudget: {
    type: 'budget',
    value: 'AMOUNT',
    description: 'What its project may spend in a day, as tokens or cost.',
    setting: { default: 'none', description: 'What a project may spend in a day.' },
  },
} as const satisfies Record<string, LaunchOption>;

type Table = typeof LAUNCH_OPTIONS;

/** Some options of a launch. One that is absent was not given. */
export type LaunchChoices = {
  -readonly [Key in keyof Table]?: Table[Key] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Values[Exclude<Table[Key]['type'], 'choice'>];
};

/** These are looked up each time that they are needed, so that a change of their settings reaches running agents. */
export const UNATTENDED_OPTIONS = ['onLimit', 'sleepAfter', 'budget', 'dailyBudget'] as const;

/** Those that an adoption takes. All others are as the running program has them. */
export const ADOPT_OPTIONS = ['project', 'role', 'acceptFrom', ...UNATTENDED_OPTIONS] as const;

export type Unattended = Pick<LaunchChoices, (typeof UNATTENDED_OPTIONS)[number]>;

/** Each option, with `flag`, its name on the command line and in a team file, and `settingKey`. */
export function launchOptions(): (LaunchOption & { key: keyof Table; flag: string; settingKey: string })[] {
  return Object.entries<LaunchOption>(LAUNCH_OPTIONS).map(([key, option]) => {
    const joined = (by: string): string => key.replace(/[A-Z]/g, (capital) => by + capital.toLowerCase());
    return { ...option, key: key as keyof Table, flag: joined('-'), settingKey: joined('_') };
  });
}
