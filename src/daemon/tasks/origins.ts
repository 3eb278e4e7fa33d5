// Where tasks come from: a user's own checkout, its team file, and the variables of their shell.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { paths } from '../../install/home.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { StoredOrigin, StoredTask } from '../../protocol/stored-task.js';
import { TEAM_FILE_NAME, teamFile, type TeamFile } from '../../protocol/team.js';
import { workTable, type WorkTable } from '../../protocol/work.js';
import type { TaskFile } from '../../store/tasks.js';
import { readTomlFile } from '../../store/toml-file.js';
import { isSamePlace, isWithin, realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';
import { whyNoCheckout } from '../../text/tasks.js';
import type { Daemon } from '../daemon.js';
import { recallEnvironment } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';
import { storable, withoutMarkers } from '../environment/variables.js';
import { Git, outsideCheckout } from '../worktrees/git.js';
import { gitDirectoryOf } from '../worktrees/site.js';

export type Team = TeamFile & { work: WorkTable };
export type Place = Pick<StoredOrigin, 'directory' | 'repository' | 'common'>;

type Parts = Pick<Daemon, 'home' | 'worktrees' | 'roster' | 'adopted'>;

export function teamFileOf({ directory }: Pick<Place, 'directory'>): string {
  return join(directory, TEAM_FILE_NAME);
}

/** That of its tasks' agents. */
export function projectOf({ team }: StoredOrigin): string | null {
  return (team.work as { project?: string } | undefined)?.project ?? (team.project as string | undefined) ?? null;
}

/** The nearest directory with a team file, from this one up to the top of its checkout. */
export function teamDirectory(from: string): string | undefined {
  if (existsSync(teamFileOf({ directory: from }))) return from;
  return existsSync(join(from, '.git')) || from === dirname(from) ? undefined : teamDirectory(dirname(from));
}

export class Origins {
  /** Never stored. */
  readonly #variables = new Map<string, Promise<Environment>>();
  readonly #read = new Map<string, { stamp: string; team: Team | NexusError }>();
  readonly #looks = new Map<StoredOrigin, { head: string; file: string }>();

  constructor(
    private readonly parts: Parts,
    private readonly file: TaskFile,
  ) {}

  /** A worktree of ours stands for the checkout that it was made from, so no candidate's team file is ever read. */
  async locate(cwd: string, env: Environment): Promise<Place> {
    const { home, worktrees } = this.parts;
    const here = realPath(cwd);
    const isInside = isWithin(realPath(paths.worktrees(home)), here);
    const holding =
      isInside && worktrees.holdings.all().find(({ worktree }) => isWithin(realPath(worktree.path), here));
    if (holding) {
      const { path, repository } = holding.worktree;
      const twin = join(repository, relative(realPath(path), here));
      return this.locate(existsSync(twin) ? twin : repository, env);
    }
    try {
      const git = new Git(here, env, { variables: { LC_ALL: 'C' } });
      const [repository = '', common = ''] = await git.list('rev-parse', '--show-toplevel', '--git-common-dir');
      return { directory: teamDirectory(here) ?? repository, repository, common: realPath(resolve(here, common)) };
    } catch (error) {
      throw new NexusError('not_possible', `Tasks need a checkout, and ${whyNoCheckout(cwd, messageOf(error))}`);
    }
  }

  /** As it is on disk now. Throws if it cannot be read. */
  teamAt(place: Pick<Place, 'directory'>): TeamFile | undefined {
    return existsSync(teamFileOf(place)) ? readTomlFile(teamFileOf(place), teamFile) : undefined;
  }

  /** Only a person's shell replaces the variables. Settings are dropped only while no task runs by them. */
  note(
    place: Place,
    team: TeamFile | undefined,
    shell: { env: Environment; isPersons: boolean },
    isInUse: () => boolean,
  ): void {
    const known = this.file.origins.get(place.directory);
    const env = withoutMarkers(outsideCheckout(shell.env));
    const elsewhere = known && this.#elsewhere(known);
    if (elsewhere && isInUse()) throw elsewhere;
    const takesShell = shell.isPersons || !known;
    const origin = {
      ...(known ?? storable(env, [])),
      ...(takesShell && storable(env, [])),
      ...place,
      home: this.parts.home,
      head: headOf(place).replace('unknown', known?.head ?? ''),
      team: !team?.work && known?.team.work && isInUse() ? known.team : withoutAgents(team),
    };
    if (takesShell) this.#variables.set(place.directory, Promise.resolve(env));
    if (isDeepStrictEqual(origin, known)) return;
    this.#read.delete(place.directory);
    this.file.saveOrigin(origin);
  }

  of(task: Pick<StoredTask, 'origin'>): StoredOrigin {
    return this.file.origins.get(task.origin) as StoredOrigin;
  }

  /** The settings in force, or why there are none. */
  tryTeamOf(task: Pick<StoredTask, 'origin' | 'into'>): Team | NexusError {
    const origin = this.of(task);
    const { head, file } = this.#lookAt(origin);
    const isOwn = [origin.head, `ref: refs/heads/${task.into}`].includes(head);
    const stamp = `${isOwn} ${file}`;
    const known = this.#read.get(task.origin);
    if (known?.stamp === stamp) return known.team;
    const team = this.#readTeam(origin, isOwn);
    this.#read.set(task.origin, { stamp, team });
    return team;
  }

  readableTeamOf(task: Pick<StoredTask, 'origin' | 'into'>): Team | undefined {
    const team = this.tryTeamOf(task);
    return team instanceof NexusError ? undefined : team;
  }

  /** As it was when it could last be read. */
  lastTeamOf(task: Pick<StoredTask, 'origin'>): TeamFile {
    return teamFile.safeParse(this.of(task).team).data ?? { agents: {} };
  }

  teamOf(task: Pick<StoredTask, 'origin' | 'into'>): Team {
    const team = this.tryTeamOf(task);
    if (team instanceof NexusError) throw team;
    return team;
  }

  /** After a restart, the host of an author that still runs has them best. */
  variablesOf(task: Pick<StoredTask, 'origin'>): Promise<Environment> {
    const { adopted, roster } = this.parts;
    const fromHosts = async (): Promise<Environment | undefined> => {
      await adopted;
      const authors = [...this.file.tasks.values()].flatMap(
        (each) => (each.origin === task.origin && each.author) || [],
      );
      return authors.map(({ id }) => roster.get(id)?.shellEnv).findLast(Boolean);
    };
    return this.#variables.get(task.origin) ?? this.#recall(task, fromHosts());
  }

  /** A person's shell in the project makes up for variables that a restart has lost. */
  lend(task: Pick<StoredTask, 'origin'>, shell: Shell | undefined): void {
    if (shell) void this.#recall(task, this.variablesOf(task), shell);
  }

  #recall(
    task: Pick<StoredTask, 'origin'>,
    known: Promise<Environment | undefined>,
    shell?: Shell,
  ): Promise<Environment> {
    const { directory: cwd, shellEnv, shellNames } = this.of(task);
    const launched = { cwd, worktree: null, shellEnv, shellNames };
    const found = known.then((remembered) => recallEnvironment(launched, { remembered, shell }));
    this.#variables.set(cwd, found);
    found.catch(() => this.#variables.delete(cwd));
    return found;
  }

  /** For the repository, and none of its checkouts. */
  async gitOf(task: Pick<StoredTask, 'origin'>): Promise<Git> {
    return new Git(this.of(task).common, await this.variablesOf(task));
  }

  /** A list of tasks asks several times for each, so one look at the disk serves until the code next waits. */
  #lookAt(origin: StoredOrigin): { head: string; file: string } {
    const known = this.#looks.get(origin);
    if (known) return known;
    const stats = existsSync(teamFileOf(origin)) ? statSync(teamFileOf(origin)) : undefined;
    const look = { head: headOf(origin), file: `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}` };
    this.#looks.set(origin, look);
    queueMicrotask(() => this.#looks.delete(origin));
    return look;
  }

  /** A look at another commit, such as a task's own, must not change the check or take it away. */
  #readTeam(origin: StoredOrigin, isOwn: boolean): Team | NexusError {
    const { home } = this.parts;
    const elsewhere = this.#elsewhere(origin);
    if (elsewhere) return elsewhere;
    try {
      const found = isOwn ? this.teamAt(origin) : undefined;
      const team = found?.work ? withoutAgents(found) : origin.team;
      if (JSON.stringify(team) !== JSON.stringify(origin.team) || origin.home !== home)
        this.file.saveOrigin({ ...origin, team, home });
      const parsed = teamFile.parse(team);
      return { ...parsed, work: parsed.work ?? workTable.parse({}) };
    } catch (error) {
      return new NexusError('bad_file', `Tasks wait until the team file is fixed. ${messageOf(error)}`);
    }
  }

  /** Two homes that ran the same tasks would land each twice. One that has moved has left nothing behind. */
  #elsewhere({ home }: StoredOrigin): NexusError | undefined {
    if (isSamePlace(home, this.parts.home) || !existsSync(paths.taskFile(home))) return undefined;
    return new NexusError(
      'not_possible',
      `The open tasks here belong to the home ${home}, of which this one is a copy. Use that home, or cancel them in this one.`,
    );
  }
}

/** What is checked out. While git holds the index, the files may be those of another commit already. */
function headOf({ repository }: Place): string {
  const [head = '', lock = ''] = ['HEAD', 'index.lock'].map((name) => join(gitDirectoryOf(repository), name));
  return existsSync(head) && !existsSync(lock) ? readFileSync(head, 'utf8').trim() : 'unknown';
}

function withoutAgents(team: TeamFile | undefined): StoredOrigin['team'] {
  const { agents, ...rest } = team ?? { agents: {} };
  return rest;
}
