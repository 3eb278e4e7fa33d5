// `nexus --help`: the commands by what a user wants to do.
import { Help } from '@oclif/core';
import { manualPath } from '../install/manual.js';

const FIRST_DAY = 'START HERE';

/** Each name is a command, or a topic that stands for all the commands under it. */
export const GROUPS = {
  [FIRST_DAY]: ['init', 'task:add', 'top', 'land', 'launch', 'dm'],
  'FOLLOW THE WORK': ['tasks', 'task', 'diff', 'members', 'attach', 'log', 'web'],
  'ANSWER AN AGENT': ['show', 'approve', 'deny', 'answer', 'inbox', 'retry'],
  'STOP AND START': ['interrupt', 'pause', 'resume', 'stop', 'restart', 'restore', 'rm'],
  'CHANGE AN AGENT': ['set', 'handoff', 'fork', 'adopt', 'rename'],
  'TEAMS AND MACHINES': ['up', 'down', 'broadcast', 'worktrees', 'machines', 'machine'],
  'LOOK BACK': ['search', 'usage', 'messages', 'message', 'admin:dlq'],
  'FOR SCRIPTS': ['run', 'wait', 'events', 'reply', 'whoami', 'register', 'listen', 'mcp'],
  'SET UP': ['demo', 'doctor', 'harness', 'daemon', 'autocomplete', 'tmux:init', 'alerts:test'],
} satisfies Record<string, string[]>;

const LAYOUT = { indentation: 2, spacer: '\n' };

export function asksForOverview(argv: string[]): boolean {
  return argv.every((word) => word === '--help' || word === '-h');
}

export class Overview extends Help {
  /** A line for each command. */
  full(): string {
    const sections = Object.entries(GROUPS).map(([heading, ids]) => this.#sectionOf(heading, ids));
    return this.#page(sections, '"nexus COMMAND --help" says more about each.');
  }

  /** For a bare `nexus`. It fits on one screen, so that the first commands do not scroll away. */
  brief(): string {
    const { [FIRST_DAY]: first, ...rest } = GROUPS;
    const rows = Object.entries(rest).map(([heading, ids]) => [heading.toLowerCase(), ids.map(spaced).join(', ')]);
    const sections = [this.#sectionOf(FIRST_DAY, first), this.section('MORE COMMANDS', this.renderList(rows, LAYOUT))];
    return this.#page(sections, '"nexus --help" says what each does.');
  }

  #page(sections: string[], next: string): string {
    return [
      this.wrap(String(this.config.pjson.description)),
      ...sections,
      `${next}\nThe manual is in ${manualPath()}\n`,
    ].join('\n\n');
  }

  #sectionOf(heading: string, ids: string[]): string {
    const rows = ids.map((id) => this.#rowOf(id));
    return this.section(heading, this.renderList(rows, LAYOUT));
  }

  #rowOf(id: string): string[] {
    const width = Math.max(...Object.values(GROUPS).flatMap((ids) => ids.map(({ length }) => length)));
    const command = this.config.findCommand(id);
    const names = [spaced(id), ...(command?.aliases ?? [])];
    return [names.join(', ').padEnd(width), command?.summary ?? this.config.findTopic(id)?.description ?? ''];
  }
}

function spaced(id: string): string {
  return id.replaceAll(':', ' ');
}
