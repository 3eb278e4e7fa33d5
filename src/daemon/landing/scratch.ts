import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { storedWorktree, type StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';
import { commandEnvironment } from '../worktrees/commands.js';
import { copyFiles } from '../worktrees/copy.js';
import { makeDeletable } from '../worktrees/delete.js';
import { GitError, Git } from '../worktrees/git.js';
import { clearStaleLocks, locksOf } from '../worktrees/locks.js';
import { claimPort } from '../worktrees/ports.js';
import { pointerIn } from '../worktrees/site.js';
import { checkOutSubmodules } from '../worktrees/submodules.js';
import type { Worktrees } from '../worktrees/worktrees.js';
import { pathsChanged } from './changes.js';
import { runCheck, type Ran, type Run } from './check.js';
import { commitStaged, type Wording } from './commit.js';
import { mergeableTip, plainMerge, unmergedFiles } from './fork.js';

/** A change to one of these outdates what the set-up installed. */
const DEPENDENCIES =
  /(^|\/)([^/]*[.-]lock(b|\.\w+)?|package\.json|requirements[^/]*\.txt|pyproject\.toml|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pom\.xml|[^/]*\.gradle(\.kts)?)$/;

export interface Submission extends Wording {
  commit: string;
  base: string | null;
  squash: boolean;
}

export interface Candidate {
  commit: string;
  tree: string;
}

/** The worktree in which candidates are built and checked. It holds nobody's work, and keeps its ignored files. */
export class Scratch {
  readonly worktree: StoredWorktree;
  #env: Environment = {};

  constructor(
    private readonly parts: { home: string; worktrees: Worktrees },
    private readonly target: { repository: string; common: string; into: string },
  ) {
    const { repository, common, into } = target;
    const hash = createHash('sha256').update(`${common}\0${into}`).digest('hex').slice(0, 8);
    const path = join(paths.landing(parts.home), `${basename(repository)}-${hash}`);
    this.worktree = storedWorktree.parse({ path, branch: into, repository, common, ownBranch: false });
  }

  get #git(): Git {
    return new Git(this.worktree.path, this.#env);
  }

  /** Undefined unless git and the folder agree. Otherwise git would look for a repository in the folders above. */
  get #gitDirectory(): string | undefined {
    const dotGit = join(this.worktree.path, '.git');
    const found = pointerIn(dotGit);
    const isOurs = found && isSamePlace(dirname(dirname(found)), this.target.common);
    return isOurs && pointerIn(join(found, 'gitdir')) === realPath(dotGit) ? found : undefined;
  }

  /** Ends whatever still runs there, whichever daemon began it. */
  async open(env: Environment): Promise<void> {
    const { worktree } = this;
    const isTaken = (port: number): boolean =>
      this.parts.worktrees.holdings.all().some((each) => each.worktree.port === port);
    await this.parts.worktrees.endProcesses(worktree);
    if (worktree.port === null) await claimPort(worktree.path, isTaken, (port) => (worktree.port = port));
    // Its commands are neither the person nor an agent, so a `nexus` among them can only look.
    this.#env = { ...commandEnvironment(worktree, env), NEXUS_SESSION_ID: 'landing' };
  }

  /** Puts it at exactly this commit. One that is broken is made anew. */
  async moveTo(commit: string): Promise<void> {
    const gitDirectory = this.#gitDirectory;
    if (!gitDirectory || !existsSync(join(gitDirectory, 'index'))) return this.#make(commit);
    try {
      await clearStaleLocks(this.worktree.path, locksOf(gitDirectory, this.target.common, 'HEAD'));
      await this.#git.run('checkout', '--quiet', '--force', '--detach', commit);
      await this.#git.run('clean', '-ffdq');
    } catch (error) {
      if (error instanceof GitError && error.wasKilled) throw error;
      await this.#make(commit);
    }
  }

  /** Adds a submission to `head`, where it stands. One that brings nothing new leaves it there. */
  async apply(head: Candidate, submission: Submission): Promise<Candidate | { conflicted: string[] }> {
    const git = this.#git;
    const onto = await mergeableTip(git, head.commit, submission.base);
    const isRewritten = onto !== head.commit;
    if (isRewritten) await git.run('reset', '--soft', onto);
    const how = submission.squash || isRewritten ? ['--squash', '--ff'] : ['--no-ff', '--no-commit'];
    try {
      await git.run(...plainMerge(...how, submission.commit));
    } catch (error) {
      const conflicted = await unmergedFiles(git);
      if (conflicted.length === 0) throw error;
      await this.moveTo(head.commit);
      return { conflicted };
    }
    if (isRewritten) await git.run('reset', '--soft', head.commit);
    if ((await git.run('write-tree')) === head.tree) return this.moveTo(head.commit).then(() => head);
    await commitStaged(git, submission, { trailer: true });
    const [commit = '', tree = ''] = await git.list('rev-parse', 'HEAD', 'HEAD^{tree}');
    return { commit, tree };
  }

  /** The set-up runs first if it never has, or if the dependencies are others than it last saw. */
  async check(
    commit: string,
    { copy, setup }: { copy: string[]; setup: string },
    run: Omit<Run, 'env' | 'end'>,
  ): Promise<Ran> {
    const { worktree } = this;
    const end: Run['end'] = (root) => this.parts.worktrees.endProcesses(worktree, root);
    await end([]);
    await this.moveTo(commit);
    await this.#followSubmodules();
    await copyFiles(worktree, copy, run.signal);
    const note = join(this.#gitDirectory ?? worktree.path, 'nexus-set-up');
    if (setup && (await this.#isOutdated(note, commit, setup))) {
      rmSync(note, { force: true });
      const ran = await runCheck({ ...run, command: setup, cwd: worktree.path, env: this.#env, end });
      if (ran.failure) return { ...ran, failure: `did not run, since the set-up "${setup}" ${ran.failure}` };
      writeFileSync(note, `${commit}\n${setup}`);
    }
    return runCheck({ ...run, cwd: join(worktree.path, run.cwd), env: this.#env, end });
  }

  async remove(): Promise<void> {
    const { path } = this.worktree;
    const gitDirectory = this.#gitDirectory;
    if (existsSync(path)) await makeDeletable(path);
    for (const each of [path, gitDirectory]) if (each) await rm(each, { recursive: true, force: true });
  }

  async #make(commit: string): Promise<void> {
    const { path } = this.worktree;
    await this.remove();
    makePrivateDirectory(dirname(path));
    const git = this.#git.in(this.target.common);
    // Twice, for git's note of one that was killed as it was made.
    const add = ['worktree', 'add', '--quiet', '--force', '--force', '--detach', path, commit];
    await this.parts.worktrees.inTurn(() => git.run(...add));
  }

  /** A checkout leaves submodules where they were, so those that have moved are made again. */
  async #followSubmodules(): Promise<void> {
    const git = this.#git;
    if (!existsSync(join(git.cwd, '.gitmodules'))) return;
    const moved = await git.list('diff-files', '-z', '--name-only', '--ignore-submodules=none');
    if (moved.length > 0) await this.#make(await git.run('rev-parse', 'HEAD'));
    await checkOutSubmodules(git, this.target.repository, () => {});
  }

  async #isOutdated(note: string, commit: string, setup: string): Promise<boolean> {
    const [, at, command] = /^(\w+)\n(.*)$/s.exec(existsSync(note) ? readFileSync(note, 'utf8') : '') ?? [];
    if (!at || command !== setup || !(await this.#git.commit(at))) return true;
    return (await pathsChanged(this.#git, at, commit)).some((path) => DEPENDENCIES.test(path));
  }
}
