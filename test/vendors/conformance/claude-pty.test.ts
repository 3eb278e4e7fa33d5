import { claudeRig } from '../rigs/claude.js';
import { ptyConformance } from './suite.js';

ptyConformance(claudeRig);
