import { claudeRig } from '../rigs/claude.js';
import { conformance } from './suite.js';

conformance(claudeRig, 'headless');
