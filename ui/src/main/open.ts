import { launch } from "../shared/launch";
import MainWindow from "./MainWindow.svelte";

launch(MainWindow);
