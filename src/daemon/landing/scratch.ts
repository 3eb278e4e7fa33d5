import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { storedWorktree, type StoredWorktree } from '../../protocol/stored.js';
import { unlessAborted, within } from '../../system/deferred.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';
import { commandEnvironment } from '../worktrees/commands.js';
import { copyFiles } from '../worktrees/copy.js';
import { makeDeletable } from '../worktrees/delete.js';
import { Git, isKill } from '../worktrees/git.js';
import { clearStaleLocks, locksOf } from '../worktrees/locks.js';
import { pointerIn } from '../worktrees/site.js';
import { checkOutSubmodules } from '../worktrees/submodules.js';
import type { Worktrees } from '../worktrees/worktrees.js';
import { pathsChanged } from './changes.js';
import { limitOf, runCheck, type Ran, type Run } from './check.js';
import { CommitRefused, commitStaged, type Wording } from './commit.js';
import { mergeableTip, plainMerge, unmergedFiles } from './fork.js';

/** A change to one of these outdates what the set-up installed. */
const DEPENDENCIES =
  /(^|\/)([^/]*[.-]lock(b|\.\w+)?|package\.json|requirements[^/]*\.txt|pyproject\.toml|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pom\.xml|[^/]*\.gradle(\.kts)?)$/;

export interface Submission extends Wording {
  commit: string;
  base: string | null;
  squash: boolean;
}

type Patience = Pick<Run, 'timeout' | 'signal'>;

interface SetUp {
  copy: string[];
  setup: string;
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
    await this.parts.worktrees.endProcesses(worktree);
    if (worktree.port === null) await this.parts.worktrees.claimPort(worktree, (port) => (worktree.port = port));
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
      if (isKill(error)) throw error;
      await this.#make(commit);
    }
  }

  /** For a command that needs a branch checked out. It is let go again, so that it can be moved or deleted. */
  async onBranch(branch: string, run: (git: Git) => Promise<void>): Promise<void> {
    await this.#git.run('checkout', '--quiet', '--force', '--ignore-other-worktrees', branch, '--');
    await run(this.#git).finally(() => this.moveTo('HEAD'));
  }

  /** Adds a submission to `head`, where it stands. One that brings nothing new leaves it there. */
  async apply(
    head: Candidate,
    submission: Submission,
    patience: Patience,
  ): Promise<Candidate | { conflicted: string[] }> {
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
    await this.#inTime(commitStaged(git, submission, { trailer: true }), patience);
    const [commit = '', tree = ''] = await git.list('rev-parse', 'HEAD', 'HEAD^{tree}');
    return { commit, tree };
  }

  /** If the set-up fails here, it runs again for the check, which reports that. */
  async prepare(commit: string, setUp: SetUp, patience: Patience): Promise<void> {
    if (existsSync(this.#note) || !setUp.setup) return;
    await this.#setUp(commit, setUp, patience);
    await this.moveTo(commit);
  }

  /** `cwd` is within the worktree. */
  async check(commit: string, setUp: SetUp, run: Omit<Run, 'env' | 'end'>): Promise<Ran> {
    await this.#end([]);
    await this.moveTo(commit);
    const failed = await this.#setUp(commit, setUp, run);
    if (failed) return { ...failed, failure: `did not run, since the setup "${setUp.setup}" ${failed.failure}` };
    const cwd = join(this.worktree.path, run.cwd);
    if (!existsSync(cwd))
      return { failure: `did not run, since its directory ${run.cwd} has gone`, wasKilled: false, output: '' };
    return runCheck({ ...run, cwd, env: this.#env, end: this.#end });
  }

  readonly #end: Run['end'] = (root) => this.parts.worktrees.endProcesses(this.worktree, root);

  /** It has the commit and the command of the last set-up. */
  get #note(): string {
    return join(this.#gitDirectory ?? this.worktree.path, 'nexus-set-up');
  }

  /** The command runs if it never has, or if the dependencies are others than it last saw. Returns its failure. */
  async #setUp(
    commit: string,
    { copy, setup }: SetUp,
    run: Patience & Pick<Run, 'onOutput'>,
  ): Promise<Ran | undefined> {
    const { worktree } = this;
    await this.#followSubmodules();
    await copyFiles(worktree, copy, run.signal);
    if (!setup || !(await this.#isOutdated(this.#note, commit, setup))) return undefined;
    rmSync(this.#note, { force: true });
    const ran = await runCheck({ ...run, command: setup, cwd: worktree.path, env: this.#env, end: this.#end });
    if (ran.failure) return ran;
    writeFileSync(this.#note, `${commit}\n${setup}`);
    return undefined;
  }

  /** A hook has as long as a check. */
  async #inTime(committing: Promise<void>, { timeout, signal }: Patience): Promise<void> {
    const waiting = unlessAborted(
      committing.then(() => true),
      signal,
    );
    const isDone = await within(limitOf(timeout), waiting).finally(() => signal.aborted && this.#end([]));
    if (isDone) return;
    await this.#end([]);
    throw new CommitRefused('hook', `A git hook did not end in ${timeout} ("check-timeout"), and was stopped.`);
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
    // A check has to see every file, however few the user has checked out.
    const add = [
      '-c',
      'core.sparseCheckout=false',
      'worktree',
      'add',
      '--quiet',
      '--force',
      '--force',
      '--detach',
      path,
      commit,
    ];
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
