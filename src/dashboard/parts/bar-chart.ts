export { BarChart as default } from "@mantine/charts";
