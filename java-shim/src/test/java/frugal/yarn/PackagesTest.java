package frugal.yarn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Which of the jar's packages may use which. */
class PackagesTest {
  private static final JavaClasses JAR =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("frugal");

  @Test
  void noCycleJoinsThePackages() {
    slices().matching("frugal.(**)").should().beFreeOfCycles().check(JAR);
  }

  @Test
  void theTopPackageHasOnlyTheClassesThatOperatorsName() {
    classes()
        .that()
        .resideInAPackage("frugal.yarn")
        .and()
        .areTopLevelClasses()
        .should()
        .haveNameMatching(".*\\.(FrugalScheduler|NodeAgent|package-info)")
        .check(JAR);
  }

  @Test
  void aJobsSideNeedsNeitherTheLibraryNorADaemonsClasses() {
    noClasses()
        .that()
        .resideOutsideOfPackages("frugal.yarn..", "frugal.jni")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("frugal.yarn..", "frugal.jni")
        .check(JAR);
  }

  @Test
  void theAgentNeedsNothingOfTheResourceManager() {
    noClasses()
        .that()
        .resideInAPackage("frugal.yarn.agent..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "frugal.yarn.conf",
            "frugal.yarn.queue",
            "frugal.yarn.scheduler",
            "frugal.yarn.store",
            "frugal.yarn.metrics",
            "frugal.yarn.web",
            "..resourcemanager..")
        .check(JAR);
  }
}
