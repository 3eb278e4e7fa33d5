// Agents that add tasks: who may, and how many.
import { HUMAN } from '../../protocol/names.js';
import { inScope } from '../../protocol/scopes.js';
import type { Descriptor } from '../../protocol/stored.js';
import { count } from '../../text/strings.js';
import type { Daemon } from '../daemon.js';
import { originOf } from '../environment/shell.js';
import { teamDirectory, type Origins } from './origins.js';

/** By the team file of the user's own checkout. An agent that another launched could have been given any name. */
export function mayHire(origins: Origins, agent: Readonly<Descriptor>, name = agent.name): boolean {
  const isUsers = agent.launchedBy === null || agent.launchedBy.id === HUMAN;
  const directory = isUsers && name !== null && agent.cwd !== '' && teamDirectory(originOf(agent));
  const team = directory ? origins.teamAt({ directory }) : undefined;
  return team?.work?.hire.some((hirer) => name === hirer || name === inScope(team.scope, hirer)) ?? false;
}

export class Hiring {
  #hasTold = false;

  constructor(private readonly daemon: Daemon) {}

  /** Counts one more task. False if it is beyond the cap, and has to be held. */
  admit(by: string): boolean {
    const { tasks, settings, intake } = this.daemon;
    const { file } = tasks.board;
    const cap = settings.current.agents.max_tasks;
    if (file.hired < cap) return (file.setHired(file.hired + 1), true);
    const text = `Agents have added ${count(cap, 'task')} since you last acted, so further ones from ${by} are held. See them with "nexus tasks". Your next message, landing or retry lets more start; the setting is "agents.max_tasks".`;
    if (!this.#hasTold) void intake.tellPerson({ kind: 'cap', agent: by, text });
    this.#hasTold = true;
    return false;
  }

  /** The count starts again, with those that were held.  */
  personActed(): void {
    const { tasks, settings, faults } = this.daemon;
    const { board } = tasks;
    const released = [...board.overCap].slice(0, settings.current.agents.max_tasks);
    this.#hasTold = false;
    try {
      board.file.setHired(released.length);
      if (released.length > 0) board.updateAll(released.map((task) => [task, { overCap: false }]));
    } catch (error) {
      faults.report('The count of tasks was not reset', error);
    }
  }
}
