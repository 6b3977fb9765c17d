import re
import subprocess


def test_the_readmes_program_builds_and_finds_its_tone(source_dir, build_dir, tmp_path):
    readme = (source_dir / "README.md").read_text(encoding="utf-8")
    (tmp_path / "peak.c").write_text(re.search(r"```c\n(.*?)```", readme, re.DOTALL)[1])
    (tmp_path / "include").symlink_to(source_dir / "include")
    (tmp_path / "build").symlink_to(build_dir)

    command = re.search(r"^cc peak\.c .*", readme, re.MULTILINE)[0]
    subprocess.run(["sh", "-c", command + " -Wall -Werror"], cwd=tmp_path, check=True)
    result = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True)
    assert result.stdout == "peak at 3000 Hz\n"


def test_the_manuals_links_lead_somewhere(source_dir):
    pages = [source_dir / "README.md", *(source_dir / "docs").glob("*.md")]
    links = [
        (page, target)
        for page in pages
        for target in re.findall(r"\]\(([^):#]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not (link[0].parent / link[1]).exists()] == []
