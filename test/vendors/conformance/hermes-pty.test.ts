import { hermesRig } from '../rigs/hermes.js';
import { ptyConformance } from './suite.js';

ptyConformance(hermesRig);
