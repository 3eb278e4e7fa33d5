// `nexus --help`: the commands by what a user wants to do.
import { Help } from '@oclif/core';

/** Each name is a command, or a topic that stands for all the commands under it. */
export const GROUPS: Record<string, string[]> = {
  'EVERYDAY COMMANDS': ['launch', 'top', 'dm', 'attach', 'members', 'log', 'run'],
  TASKS: ['init', 'task:add', 'tasks', 'diff', 'land', 'task'],
  'WHEN AN AGENT NEEDS YOU': ['show', 'approve', 'deny', 'answer', 'retry', 'inbox', 'web', 'web:devices'],
  'STOP AND START AGENTS': ['interrupt', 'pause', 'resume', 'stop', 'restart', 'restore', 'rm'],
  'CHANGE AN AGENT': ['set', 'handoff', 'fork', 'adopt', 'rename'],
  'TEAMS AND WORKTREES': ['up', 'down', 'broadcast', 'worktrees', 'worktrees:prune'],
  'OTHER MACHINES': ['machine', 'machines'],
  'LOOK BACK': ['search', 'usage', 'messages', 'message', 'admin:dlq'],
  'FOR SCRIPTS AND AGENTS': ['wait', 'events', 'reply', 'whoami', 'register', 'listen', 'mcp'],
  'SET UP AND CHECK': ['demo', 'doctor', 'harness', 'tmux:init', 'alerts:test', 'autocomplete', 'daemon'],
};

export function asksForOverview(argv: string[]): boolean {
  return argv.every((word) => word === '--help' || word === '-h');
}

export class Overview extends Help {
  text(): string {
    const width = Math.max(
      ...Object.values(GROUPS)
        .flat()
        .map(({ length }) => length),
    );
    const sections = Object.entries(GROUPS).map(([heading, ids]) => {
      const rows = ids.map((id) => this.#rowOf(id, width));
      return this.section(heading, this.renderList(rows, { indentation: 2, spacer: '\n' }));
    });
    return [this.formatRoot(), ...sections, '"nexus COMMAND --help" says more about each.\n'].join('\n\n');
  }

  #rowOf(id: string, width: number): string[] {
    const command = this.config.findCommand(id);
    const names = [id.replaceAll(':', ' '), ...(command?.aliases.filter((alias) => !alias.includes(':')) ?? [])];
    return [names.join(', ').padEnd(width), command?.summary ?? this.config.findTopic(id)?.description ?? ''];
  }
}
